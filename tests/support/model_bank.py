"""A bank that knows the truth: every payment that it has made for a household, from a seed."""

from dataclasses import dataclass
from datetime import date, timedelta

from pursefold.domain.matching import Incoming

FIRST_DAY, LAST_DAY = date(2026, 3, 1), date(2026, 4, 24)
OPENING = {"Checking": 250_000, "Savings": 900_000}
# The name that a person types, and the bank's text. Half of the texts give no clue.
SHOPS = {
    "Bakery": "BAKERY HIGH ST",
    "Chemist": "CHEMIST LTD",
    "Garage": "NORTH ROAD GARAGE",
    "Barber": "SQ *JXK",
    "Cinema": "ODN LEISURE",
    "Market": "QXZ HLLTP",
}
# Few, so that different payments often share one.
PRICES = [450, 1200, 2000, 3550, 5000, 7900]
POWER_ESTIMATE, PAY = -8000, 150_000


def days(count):
    return timedelta(days=count)


@dataclass(frozen=True)
class Payment:
    number: int
    account: str
    payee: str  # as the household would name it: for a transfer, the other account
    words: str
    cents: int
    made: date
    booked: date
    other_side: int | None = None
    due: date | None = None

    @property
    def text(self):
        return f"{self.words} {900_000 + self.number}"

    @property
    def amount(self):
        return f"{self.cents / 100:.2f}"


class Bank:
    def __init__(self, random):
        self.payments = []
        every_day = [FIRST_DAY + days(n) for n in range((LAST_DAY - FIRST_DAY).days - 3)]
        for shop, words in SHOPS.items():
            for price in PRICES:
                # The same price at one shop comes twice in a day, or weeks apart.
                for day in every_day[random.randrange(60) :: random.randint(18, 40)]:
                    booked = day + days(random.randint(0, 3))
                    for _ in range(2 if random.random() < 0.1 else 1):
                        self._pay("Checking", shop, words, -price, day, booked)
        for day in every_day[random.randrange(8) :: random.randint(11, 14)]:
            cents, number = random.choice(PRICES), len(self.payments)
            self._pay("Checking", "Savings", "STANDING ORDER", -cents, day, day, other_side=number + 1)
            arrives = day + days(random.randint(0, 2))
            self._pay("Savings", "Checking", "OWN ACCOUNT", cents, day, arrives, other_side=number)
        for day in random.sample(every_day, 3):
            self._pay("Savings", "Aunt", "J SMITH", random.choice(PRICES), day, day)
        power_words, pay_words = random.choice(["CITY POWER", "CPWR DD"]), random.choice(["EMPLOYER", "ACME BGC"])
        for due in (date(2026, 3, 20), date(2026, 4, 20)):
            cents, booked = POWER_ESTIMATE + random.randint(-500, 500), due + days(random.randint(-2, 3))
            self._pay("Checking", "City Power", power_words, cents, booked, booked, due=due)
            early = due - days(random.randint(0, 4))
            self._pay("Checking", "Employer", pay_words, PAY, early, early, due=due)

    def _pay(self, *fields, **more):
        self.payments.append(Payment(len(self.payments), *fields, **more))

    def named_by(self, text):
        return self.payments[int(text.split()[-1]) - 900_000]

    def booked(self, account, first=FIRST_DAY, last=LAST_DAY):
        found = [one for one in self.payments if one.account == account and first <= one.booked <= last]
        return sorted(found, key=lambda one: one.booked)

    def balance(self, account, day=LAST_DAY):
        return OPENING[account] + sum(one.cents for one in self.booked(account, last=day))

    def as_csv(self, account, first, last):
        lines = (f"{one.booked},{one.text},{one.amount}" for one in self.booked(account, first, last))
        return "\n".join(["Date,Payee,Amount", *lines])

    def as_ofx(self, account, first, last):
        entries = "".join(
            f"<STMTTRN><TRNTYPE>OTHER<DTPOSTED>{one.booked:%Y%m%d}<TRNAMT>{one.amount}"
            f"<FITID>fit-{one.number}<NAME>{one.text}</STMTTRN>"
            for one in self.booked(account, first, last)
        )
        listed = f"<BANKTRANLIST><DTSTART>{first:%Y%m%d}<DTEND>{last:%Y%m%d}{entries}</BANKTRANLIST>"
        return f"OFXHEADER:100\n\n<OFX><STMTRS><CURDEF>USD{listed}</STMTRS></OFX>"

    def as_feed(self, account, first, today):
        booked = self.booked(account, first, today)
        pending = [one for one in self.booked(account, today + days(1)) if first <= one.made <= today]
        return [
            *(Incoming(one.booked, one.cents, one.text, bank_id=f"sync-{one.number}") for one in booked),
            *(Incoming(one.made, one.cents, one.text, None, f"hold-{one.number}", True) for one in pending),
        ]
