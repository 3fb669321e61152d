#include "base/moment.h"

#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"

/* The groups of a written time. */
enum {
    YEAR,
    MONTH,
    DAY,
    HOUR = DAY + 2,
    MINUTE,
    SECONDS = MINUTE + 2,
    FRACTION = SECONDS + 2,
    ZONE,
    ZONE_SIGN,
    ZONE_HOURS,
    ZONE_MINUTES = ZONE_HOURS + 2,
    GROUPS
};

static int number_in(const char *group)
{
    return group ? (int)strtol(group, NULL, 10) : 0;
}

static int64_t seconds_east(const char **groups)
{
    int64_t east = number_in(groups[ZONE_HOURS]) * 3600 + number_in(groups[ZONE_MINUTES]) * 60;
    return text_equal(groups[ZONE_SIGN], "-") ? -east : east;
}

static bool from_date(Task *task, const char *text, int64_t *moment)
{
    static Pattern form = {.source = "^ *([0-9]{4})-([0-9]{2})-([0-9]{2})"
                                     "([T ]([0-9]{1,2}):([0-9]{2})(:([0-9]{2})([.,]([0-9]+))?)?)?"
                                     " *(Z|UTC|([+-])([01][0-9])(:?([0-5][0-9]))?)? *$"};
    const char *groups[GROUPS];
    if (!text_match(task, &form, text, groups, GROUPS))
        return false;

    struct tm typed = {
        .tm_year = number_in(groups[YEAR]) - 1900,
        .tm_mon = number_in(groups[MONTH]) - 1,
        .tm_mday = number_in(groups[DAY]),
        .tm_hour = number_in(groups[HOUR]),
        .tm_min = number_in(groups[MINUTE]),
        .tm_sec = number_in(groups[SECONDS]),
        .tm_isdst = -1,
    };
    struct tm real = typed;
    int64_t seconds = groups[ZONE] ? timegm(&real) - seconds_east(groups) : mktime(&real);
    const char *fraction = task_format(task, "%s000000", groups[FRACTION] ? groups[FRACTION] : "");
    *moment = seconds * SECOND + number_in(task_format(task, "%.6s", fraction));
    /* The library takes 30 February for a day in March. */
    return seconds >= 0 && real.tm_mon == typed.tm_mon && real.tm_mday == typed.tm_mday &&
           real.tm_hour == typed.tm_hour && real.tm_min == typed.tm_min;
}

static bool from_age(Task *task, const char *text, int64_t *moment)
{
    static Pattern form = {.source = "^ *([0-9.]+ *[a-z]+)( +ago)? *$"};
    const char *duration;
    int64_t age;
    if (!text_match(task, &form, text, &duration, 1) || !duration_from_text(duration, &age))
        return false;
    *moment = larger(clock_wall_ms() * MILLISECOND - age, 0);
    return true;
}

bool moment_from_text(Task *task, const char *text, const char *what, int64_t *moment)
{
    return from_date(task, text, moment) || from_age(task, text, moment) ||
           fail(task, ERR_BAD_REQUEST,
                "%s must be a time such as 2026-03-01T12:00:00Z, or an age such as 90m, not "
                "'%.100s'",
                what, text);
}

const char *moment_as_text(Task *task, int64_t moment)
{
    int fraction = (int)((moment % SECOND + SECOND) % SECOND);
    time_t seconds = moment / SECOND - (moment % SECOND < 0);
    struct tm parts;
    char text[64] = "";
    if (gmtime_r(&seconds, &parts))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    return task_format(task, "%s.%06dZ", text, fraction);
}
