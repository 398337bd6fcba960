#include "sim/report/error_json.h"

static const char *code_name(RegsimError code)
{
    switch (code) {
    case REGSIM_ERROR_USAGE:
        return "usage";
    case REGSIM_ERROR_IN_FILE:
        return "in-file";
    case REGSIM_ERROR_EXCLUDED:
        return "excluded";
    case REGSIM_ERROR_OUT_OF_BOUNDS:
        return "out-of-bounds";
    case REGSIM_ERROR_NO_VERDICT:
        return "no-verdict";
    }
    g_assert_not_reached();
}

static json_t *describe(RegsimError code, ErrorPosition position)
{
    return json_pack("{ss si si}", "code", code_name(code), "line", position.line, "column", position.column);
}

json_t *error_to_json(const GError *error)
{
    const RegsimError code = error->domain == REGSIM_ERROR ? (RegsimError)error->code : REGSIM_ERROR_USAGE;
    g_autofree char *message = g_strchomp(g_utf8_make_valid(error->message, -1));
    return json_pack("{so ss}", "error", describe(code, error_position(error)), "message", message);
}

bool error_json_matches(const json_t *object, RegsimError code, ErrorPosition position)
{
    g_autoptr(json_t) wanted = describe(code, position);
    return json_equal(json_object_get(object, "error"), wanted);
}
