-- The contributions add up to the whole's shortfall. Stand-alone VaRs add up to nothing.
with ranked as (
  select part, outcomes.pnl_eur, es_weight,
         row_number() over (partition by part order by outcomes.pnl_eur) as own_rank
  from outcomes join scenarios using (date))
select part,
       -max(pnl_eur) filter (where own_rank = ceil(round(:days * (1 - :confidence), 9))) as var_eur,
       -sum(pnl_eur * es_weight) as es_contribution_eur
from ranked
group by part
order by es_contribution_eur desc
