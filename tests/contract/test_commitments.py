"""The labelled controls, as each engine describes them."""

from tests.commitments.rates import wrongly_judged
from tests.support.engines import on_one_engine


@on_one_engine
async def test_few_of_the_tuning_set_are_judged_wrongly(backend):
    cases, missed, needless = await wrongly_judged("tuning", backend)
    assert len(cases) == 500 and not missed and len(needless) <= 6, (missed, needless)
