"""How a package declares its REST routes."""

import re
from dataclasses import dataclass
from typing import Any

from pursefold.core.files import EncodedFile
from pursefold.core.operation import Operation

B = "/budgets/{budget}"


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    operation: Operation[Any, Any]
    status: int = 200

    @property
    def path_fields(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @property
    def takes_a_file(self) -> bool:
        return issubclass(self.operation.request_type, EncodedFile)

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")
