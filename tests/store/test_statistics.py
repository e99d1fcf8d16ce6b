from sqlalchemy import event

from pursefold.admin.integrity import faults_in
from pursefold.core.site import Site
from pursefold.settings import Settings


def test_sqlite_finds_a_transactions_lines_without_reading_the_whole_budget(tmp_path):
    site, steps = Site.open(Settings(data_dir=tmp_path)), []
    with site.database.read() as connection:

        @event.listens_for(connection, "before_cursor_execute")
        def explain(_, cursor, statement, parameters, *__):
            steps.extend(row[3] for row in cursor.execute(f"EXPLAIN QUERY PLAN {statement}", parameters))

        faults_in(connection, "b_none")
    site.close()
    joins = [step for step in steps if "LEFT-JOIN" in step or step.startswith("SEARCH lines ")]
    assert any("transaction_id=?" in step for step in joins)
    assert not [step for step in joins if step.endswith("(budget_id=?) LEFT-JOIN")]
