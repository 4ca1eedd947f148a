-- Losses are positive.
select -max(pnl_eur) filter (where rank = ceil(round(:days * (1 - :confidence), 9))) as var_eur,
       :confidence as confidence,
       -sum(pnl_eur * es_weight) as es_eur,
       :es_confidence as es_confidence,
       -min(pnl_eur) as worst_loss_eur,
       count(*) as days
from scenarios
