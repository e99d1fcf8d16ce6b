"""What a household usually does, for filling in a form."""

from sqlalchemy import select
from sqlmodel import col

from pursefold.services.core.context import Context
from pursefold.services.core.models import Result
from pursefold.services.core.operation import reads
from pursefold.services.core.resolve import find_exact
from pursefold.services.payees import OnePayee
from pursefold.store.sql import same_budget
from pursefold.store.tables.ledger import Category, Line, Payee, Transaction

_RECENT_LINES = 5


class UsualCategory(Result):
    category_id: str | None


@reads
def get_usual_category(context: Context, request: OnePayee) -> UsualCategory:
    """The category that most of a payee's latest rows have; the newest wins a tie. A new payee has none."""
    statement = (
        select(col(Line.category_id))
        .join(Transaction, same_budget(Transaction.id, Line.transaction_id))
        .where(
            context.owns(Transaction),
            col(Transaction.payee_id).in_([payee.id for payee in find_exact(context, Payee, request.payee)]),
            col(Line.category_id).is_not(None),
        )
        .order_by(col(Transaction.date).desc(), col(Transaction.position).desc(), col(Line.position))
        .limit(_RECENT_LINES)
    )
    recent = [id_ for id_ in context.connection.scalars(statement) if not context.by_id(Category)[str(id_)].hidden]
    return UsualCategory(category_id=max(recent, key=recent.count, default=None))
