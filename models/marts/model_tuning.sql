with grid_sizes as (
    select
        scorer,
        count(*) as grid_points
    from {{ source('models', 'model_grid') }}
    group by scorer
)

select
    fitted.scorer,
    fitted.label,
    fitted.kind,
    fitted.n_stays,
    fitted.n_events,
    grid_sizes.grid_points,
    grid.settings,
    grid.mean_log_loss,
    grid.sd_log_loss,
    grid.mean_auroc,
    grid.sd_auroc
from {{ source('models', 'model_parameters') }} as fitted
inner join {{ source('models', 'model_grid') }} as grid on fitted.scorer = grid.scorer
inner join grid_sizes on fitted.scorer = grid_sizes.scorer
where grid.is_chosen
