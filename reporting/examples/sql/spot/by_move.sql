select move,
       total(pnl_eur) filter (where rate is not null) as currencies_eur,
       total(pnl_eur) filter (where factor = 'equity') as equity_eur,
       total(pnl_eur) filter (where factor = 'commodity') as commodity_eur
from ladder
group by move
