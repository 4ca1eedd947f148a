-- The actual P&L comes from the two valuations alone, so the residual is a test of the explanation.
with
  entries as (
    select desk, cause, pnl_eur from effects
    union all
    select desk, 'Actual', iif(date = :as_of, value_eur, -value_eur) from trades)
select desk,
       total(pnl_eur) filter (where cause = 'Carry') as carry_eur,
       total(pnl_eur) filter (where cause = 'Prices') as prices_eur,
       total(pnl_eur) filter (where cause = 'Rates') as rates_eur,
       total(pnl_eur) filter (where cause = 'FX') as fx_eur,
       total(pnl_eur) filter (where cause = 'New deals') as new_deals_eur,
       total(iif(cause = 'Actual', pnl_eur, -pnl_eur)) as residual_eur,
       total(pnl_eur) filter (where cause = 'Actual') as pnl_eur
from entries
group by desk
