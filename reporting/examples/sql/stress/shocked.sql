-- Every leg revalued under every scenario. What a scenario does not name stays as it is, and a
-- pillar takes the sum of its curve's shift and its own.
with moves as (
  select names.scenario, desk, value_eur,
         coalesce(price.move, 0) / 100 as price_move,
         coalesce(fx.move, 0) / 100 as fx_move,
         exp(-years / 10000 * (coalesce(curve.shift, 0) + (1 - far_weight) * coalesce(near.shift, 0)
                               + far_weight * coalesce(far.shift, 0))) - 1 as rate_move
  from (select distinct scenario from shocks) names
  cross join trades
  left join shocks price on (price.scenario, price.factor, price.target) = (names.scenario, 'price', asset_class)
  left join shocks fx on (fx.scenario, fx.factor, fx.target) = (names.scenario, 'fx', currency)
  left join shocks curve on (curve.scenario, curve.factor, curve.target) = (names.scenario, 'rate', currency)
  left join shocks near on (near.scenario, near.target) = (names.scenario, currency || ' ' || trades.near)
  left join shocks far on (far.scenario, far.target) = (names.scenario, currency || ' ' || trades.far))
select scenario, desk,
       sum(value_eur * price_move) as prices_eur,
       sum(value_eur * rate_move) as rates_eur,
       sum(value_eur * fx_move) as fx_eur,
       sum(value_eur * (price_move + rate_move) * fx_move) as cross_eur,
       sum(value_eur * ((1 + price_move) * (1 + rate_move) * (1 + fx_move) - 1)) as pnl_eur
from moves
group by scenario, desk
