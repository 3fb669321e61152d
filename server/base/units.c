#include "base/units.h"

#include <stdlib.h>
#include <strings.h>

#include "base/clock.h"

typedef struct {
    const char *names[5];
    int64_t factor;
} Unit;

static bool quantity_from_text(const char *text, const Unit *units, size_t count, int64_t *value)
{
    char *unit;
    double number = strtod(text, &unit);
    if (unit == text || unit != text + strspn(text, "0123456789."))
        return false;
    unit += strspn(unit, " ");

    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < COUNT_OF(units[i].names) && units[i].names[k]; k++) {
            double scaled = number * (double)units[i].factor;
            if (strcasecmp(unit, units[i].names[k]) == 0 && scaled < 1e17) {
                *value = (int64_t)scaled;
                return true;
            }
        }
    }
    return false;
}

bool size_from_text(const char *text, int64_t *bytes)
{
    static const Unit units[] = {
        {{"", "B"}, 1},
        {{"K", "KB", "KiB"}, KIB},
        {{"M", "MB", "MiB"}, MIB},
        {{"G", "GB", "GiB"}, GIB},
    };
    return quantity_from_text(text, units, COUNT_OF(units), bytes);
}

const char *size_as_text(Task *task, int64_t bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double scaled = (double)bytes;
    size_t unit = 0;
    for (; scaled >= (double)KIB && unit + 1 < COUNT_OF(names); unit++)
        scaled /= (double)KIB;
    return task_format(task, "%.*f %s", unit > 0, scaled, names[unit]);
}

static const Unit time_units[] = {
    {{"ms"}, MILLISECOND},
    {{"s", "sec", "second", "seconds"}, SECOND},
    {{"m", "min", "minute", "minutes"}, 60 * SECOND},
    {{"h", "hour", "hours"}, 3600 * SECOND},
    {{"d", "day", "days"}, 86400 * SECOND},
};

bool duration_from_text(const char *text, int64_t *ticks)
{
    /* Many tools take 6M for six months, and a clean-up must not take it for six minutes. */
    return !text_ends_with(text, "M") &&
           quantity_from_text(text, time_units, COUNT_OF(time_units), ticks);
}

const char *duration_as_text(Task *task, int64_t ticks)
{
    const Unit *unit = &time_units[COUNT_OF(time_units) - 1];
    while (unit > time_units && ticks % unit->factor != 0)
        unit--;
    return task_format(task, "%lld%s", (long long)(ticks / unit->factor), unit->names[0]);
}
