#include "stats/scaling/model_parts.h"

#include <math.h>

/* Calls, rates and ratios are no parts of the total. */
static bool has_parts(const PmModelPlan *plan)
{
    const PmStudy *study = plan->study;
    return study->selection->value != PM_CALLS && pm_metric_adds_up(pm_study_run_metric(study)) &&
           study->measure.direction != PM_HIGHER_IS_BETTER;
}

/* Inclusive values overlap, and a law that was asked for is followed as far as can be. */
static bool parts_add_up(const PmModelPlan *plan)
{
    const PmSelection *selection = plan->study->selection;
    return selection->value == PM_EXCLUSIVE && selection->level != PM_LEVEL_GROUP &&
           selection->level != PM_LEVEL_PHASE && plan->family == PM_LAW_FAMILIES;
}

static bool has_law_at(const PmModelled *modelled, PmPlace place)
{
    bool has = modelled->fit;
    for (size_t p = 0; has && modelled->is_late && p < PM_MOST_PARAMETERS; p++)
        has = place.of[p] >= modelled->model->domain.smallest.of[p];
    return has && !isnan(pm_fit_leverage(modelled->fit, place));
}

static PmPlace nearest_measured(const PmDomain *domain, PmPlace place)
{
    for (size_t p = 0; p < domain->n_parameters; p++)
        place.of[p] = CLAMP(place.of[p], domain->smallest.of[p], domain->largest.of[p]);
    return place;
}

/* Growth that rests on a poor fit or on few points must not carry the run time with it. */
static bool is_trusted(const PmModelled *event)
{
    return event->fit->error <= PM_POOR_ERROR / 2 && event->x->len > event->fit->law.n_terms + 1;
}

PmWhole pm_predict_whole(const PmModelPlan *plan, const PmModelled *total, PmPlace place)
{
    if (!has_law_at(total, place))
        return (PmWhole){{NAN, NAN, NAN}, NAN, NULL};
    PmPrediction own = pm_model_predict(total->model, total->fit, place);
    PmPlace edge = nearest_measured(&total->model->domain, place);
    double sum = 0, sum_at_edge = 0, largest = 0, most_growth = 0;
    const PmModelled *growing = NULL;
    for (const PmModelled *event = total + 1; has_parts(plan) && event <= total + total->n_events; event++) {
        if (!has_law_at(event, place) || !has_law_at(event, edge))
            continue;
        double at_edge = pm_law_at(&event->fit->law, edge), value = pm_law_at(&event->fit->law, place);
        value = is_trusted(event) ? value : fmin(value, at_edge);
        sum += value;
        sum_at_edge += at_edge;
        largest = fmax(largest, value);
        if (value - at_edge > most_growth) {
            most_growth = value - at_edge;
            growing = event;
        }
    }
    /* Where the laws of the parts exceed the whole's already within the measurements, that is their error. */
    double least = parts_add_up(plan) ? sum * fmin(1, pm_law_at(&total->fit->law, edge) / sum_at_edge) : 0;
    least = fmax(least, largest);
    if (!growing || least <= own.value * (1 + 1e-6))
        return (PmWhole){own, own.value, NULL};
    PmPrediction part = pm_model_predict(growing->model, growing->fit, place);
    PmPrediction raised = {least, fmax(own.low, part.low),
                           fmax(own.high * least / own.value, least + part.high - part.value)};
    return (PmWhole){raised, own.value, growing};
}

PmPrediction pm_predict_part(const PmModelPlan *plan, const PmModelled *event, PmPlace place, PmWhole whole)
{
    if (!has_law_at(event, place))
        return (PmPrediction){NAN, NAN, NAN};
    PmPrediction own = pm_model_predict(event->model, event->fit, place);
    if (!has_parts(plan))
        return own;
    /* These comparisons leave an empty cell empty. */
    return (PmPrediction){own.value > whole.cost.value ? whole.cost.value : own.value,
                          own.low > whole.cost.low ? whole.cost.low : own.low,
                          own.high > whole.cost.high ? whole.cost.high : own.high};
}
