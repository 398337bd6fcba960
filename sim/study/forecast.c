#include "sim/study/forecast.h"

#include "sim/json/json.h"
#include "sim/launch/message_time.h"
#include "sim/report/path_words.h"
#include "sim/report/words.h"
#include "sim/study/law.h"

#include <math.h>
#include <string.h>

typedef struct {
    const json_t *place; /* an entry of some report that is on the line */
    Law size;            /* of the line's messages */
    Cause cause;
    Law law;
    double factor; /* the network's on the most ranks, which the law includes */
} ForecastTerm;

struct Forecast {
    const json_t *const *rows;
    guint count;
    bool has_paths, has_factors;
    GArray *terms;
    Law bytes, messages;
};

/* Contention grows with the bytes, as transfer does, and is too uneven for a law of its own. */
static Cause cause_to_fit(const json_t *entry)
{
    Cause cause = 0;
    while (cause + 1 < CAUSE_COUNT && g_strcmp0(text_of(entry, "kind"), cause_names[cause]) != 0)
        cause++;
    return cause == CAUSE_CONTENTION ? CAUSE_TRANSFER : cause;
}

static double measured_seconds(const Forecast *forecast, const json_t *row, const json_t *place, Cause cause)
{
    if (!forecast->has_paths)
        return mean_seconds_of_cause(report_line(row, place), cause);
    double seconds = 0;
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(row, "critical_path"), i, entry)
        seconds += entries_share_line(entry, place) && cause_to_fit(entry) == cause ? real_of(entry, "seconds") : 0;
    return seconds;
}

static double network_factor(const Forecast *forecast, Cause cause, double size)
{
    const double payload = fmax(size, 1);
    const double on_wire = payload + ENVELOPE_BYTES;
    const MessageTime factors = forecast->has_factors ? message_time_factors(on_wire) : (MessageTime){1, 1};
    return !forecast->has_paths      ? 1
           : cause == CAUSE_LATENCY  ? factors.latency
           : cause == CAUSE_TRANSFER ? factors.transfer * on_wire / payload
                                     : 1;
}

static double measured_size(const json_t *row, const json_t *place)
{
    const json_t *line = report_line(row, place);
    return real_of(line, "bytes") / fmax(real_of(line, "messages"), 1);
}

static double measured_factor(const Forecast *forecast, const json_t *row, const json_t *place, Cause cause)
{
    return network_factor(forecast, cause, measured_size(row, place));
}

static Law fit_traffic(const Forecast *forecast, const char *key)
{
    g_autofree LawMeasurement *measured = g_new(LawMeasurement, forecast->count);
    for (guint i = 0; i < forecast->count; i++)
        measured[i] = (LawMeasurement){real_of(forecast->rows[i], "ranks"),
                                       real_of(json_object_get(forecast->rows[i], "traffic"), key)};
    return law_fit(measured, forecast->count);
}

static void fit_line(const Forecast *forecast, const json_t *place)
{
    g_autofree LawMeasurement *measured = g_new(LawMeasurement, forecast->count);
    for (guint i = 0; i < forecast->count; i++)
        measured[i] = (LawMeasurement){real_of(forecast->rows[i], "ranks"), measured_size(forecast->rows[i], place)};
    const Law size = law_fit(measured, forecast->count);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        ForecastTerm term = {.place = place,
                             .size = size,
                             .cause = cause,
                             .factor = measured_factor(forecast, forecast->rows[forecast->count - 1], place, cause)};
        for (guint i = 0; i < forecast->count; i++) {
            const json_t *row = forecast->rows[i];
            measured[i] =
                (LawMeasurement){real_of(row, "ranks"), measured_seconds(forecast, row, place, cause) * term.factor /
                                                            measured_factor(forecast, row, place, cause)};
        }
        term.law = law_fit(measured, forecast->count);
        if (term.law.coefficient != 0)
            g_array_append_val(forecast->terms, term);
    }
}

Forecast *forecast_new(const json_t *const *rows, guint count)
{
    Forecast *forecast = g_new(Forecast, 1);
    *forecast = (Forecast){
        .rows = rows, .count = count, .has_paths = true, .terms = g_array_new(FALSE, FALSE, sizeof(ForecastTerm))};
    for (guint i = 0; i < count; i++)
        forecast->has_paths &= json_object_get(rows[i], "critical_path") != NULL;
    forecast->has_factors = g_strcmp0(text_of(json_object_get(rows[0], "machine"), "network"), "smpi") == 0;
    forecast->bytes = fit_traffic(forecast, "bytes");
    forecast->messages = fit_traffic(forecast, "messages");
    for (guint i = 0; i < count; i++) {
        size_t position = 0;
        const json_t *line = NULL;
        json_array_foreach (json_object_get(rows[i], "lines"), position, line) {
            bool is_new = true;
            for (guint earlier = 0; earlier < i; earlier++)
                is_new &= report_line(rows[earlier], line) == NULL;
            if (is_new && report_line(rows[i], line) == line)
                fit_line(forecast, line);
        }
    }
    return forecast;
}

void forecast_free(Forecast *forecast)
{
    g_array_unref(forecast->terms);
    g_free(forecast);
}

static const ForecastTerm *term_at(const Forecast *forecast, guint i)
{
    return &g_array_index(forecast->terms, ForecastTerm, i);
}

static double term_seconds(const Forecast *forecast, const ForecastTerm *term, double ranks)
{
    return law_value(&term->law, ranks) / term->factor *
           network_factor(forecast, term->cause, law_value(&term->size, ranks));
}

double forecast_seconds(const Forecast *forecast, double ranks)
{
    double seconds = 0;
    for (guint i = 0; i < forecast->terms->len; i++)
        seconds += term_seconds(forecast, term_at(forecast, i), ranks);
    return seconds;
}

static json_t *term_entry(const Forecast *forecast, const ForecastTerm *term, double ranks)
{
    return json_pack("{sO sO* ss sf}", "line", json_object_get(term->place, "line"), "file",
                     json_object_get(term->place, "file"), "kind", cause_names[term->cause], "seconds",
                     term_seconds(forecast, term, ranks));
}

static json_t *count_value(const Law *law, double ranks)
{
    return json_integer(llround(fmin(law_value(law, ranks), 9e18)));
}

void forecast_describe(const Forecast *forecast, double ranks, json_t *row)
{
    double seconds[CAUSE_COUNT] = {0};
    json_t *path = json_array();
    for (guint i = 0; i < forecast->terms->len; i++) {
        seconds[term_at(forecast, i)->cause] += term_seconds(forecast, term_at(forecast, i), ranks);
        json_array_append_new(path, term_entry(forecast, term_at(forecast, i), ranks));
    }
    const double all = forecast_seconds(forecast, ranks);
    const double waiting = fmax(all - seconds[CAUSE_COMPUTE] - seconds[CAUSE_COLLECTIVE], 0);
    ADD_MEMBERS(row, {"simulated_time", json_real(all)},
                {"time", json_pack("{sf sf sf}", "compute", seconds[CAUSE_COMPUTE], "wait", waiting, "collectives",
                                   seconds[CAUSE_COLLECTIVE])},
                {"traffic", json_pack("{so so sn}", "messages", count_value(&forecast->messages, ranks), "bytes",
                                      count_value(&forecast->bytes, ranks), "minimum_bytes")},
                {"critical_path", entries_sorted_by(path, "seconds")});
}

json_t *forecast_laws(const Forecast *forecast, double ranks)
{
    json_t *laws = json_array();
    for (guint i = 0; i < forecast->terms->len; i++) {
        const ForecastTerm *term = term_at(forecast, i);
        g_autofree char *text = law_text(&term->law);
        json_array_append_new(laws, ADD_MEMBERS(term_entry(forecast, term, ranks), {"law", json_string(text)},
                                                {"text", json_incref(json_object_get(term->place, "text"))}));
    }
    return entries_sorted_by(laws, "seconds");
}
