import re

from pursefold_web.pages.reports.menu import REPORTS


def test_every_report_is_listed_and_has_a_tab_while_it_is_shown(web, home):
    page = web.get(f"/budgets/{home.id}/reports/all").text
    listed = re.findall(r'class="row-link" href="([^"]+)"><strong>([^<]+)', page)
    assert len(listed) == len(REPORTS)
    for address, title in listed:
        assert f'aria-current="page">{title}</a>' in web.get(address).text
