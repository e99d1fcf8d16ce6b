"""A request's faults, for programs and for people."""

import pytest
from pydantic import ValidationError

from pursefold.core.faults import describe_faults, first_fault
from pursefold.core.models import Name, PageSize, Request


class Sample(Request):
    new_name: Name
    page_size: PageSize = 1


@pytest.mark.parametrize(
    ("fields", "field", "for_programs", "for_people"),
    [
        ({}, "new_name", "Field required.", "This must be filled in."),
        ({"new_name": " "}, "new_name", "A name must not be blank.", "A name must not be blank."),
        (
            {"new_name": "a", "page_size": 0},
            "page_size",
            "Input should be greater than or equal to 1.",
            "This must be at least 1.",
        ),
    ],
)
def test_only_a_program_is_told_the_fields_name(fields, field, for_programs, for_people):
    with pytest.raises(ValidationError) as raised:
        Sample.model_validate(fields)
    assert describe_faults(raised.value.errors()) == f"{field}: {for_programs}"
    assert first_fault(raised.value.errors()) == (field, for_people)
