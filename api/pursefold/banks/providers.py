"""The providers, in the order in which the dashboard offers them."""

from pursefold.banks.akahu import Akahu
from pursefold.banks.enable_banking import EnableBanking
from pursefold.banks.gocardless import GoCardless
from pursefold.banks.pluggy import Pluggy
from pursefold.banks.protocol import ConsentProvider, Provider
from pursefold.banks.simplefin import SimpleFin

_BY_CONSENT: tuple[ConsentProvider, ...] = (EnableBanking(), GoCardless())
_ALL: tuple[Provider, ...] = (SimpleFin(), *_BY_CONSENT, Pluggy(), Akahu())

PROVIDERS = {provider.about.key: provider for provider in _ALL}
CONSENT_PROVIDERS = {provider.about.key: provider for provider in _BY_CONSENT}
