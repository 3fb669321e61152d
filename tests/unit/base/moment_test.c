#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/moment.h"
#include "unit.h"

static const char *in_utc(const char *text)
{
    int64_t moment;
    if (moment_from_text(task, text, "--to", &moment))
        return moment_as_text(task, moment);
    ck_assert(task_catch(task, ERR_BAD_REQUEST));
    return "refused";
}

START_TEST(written_times)
{
    static const char *const cases[][2] = {
        {"2026-03-01T12:00:00Z", "2026-03-01T12:00:00.000000Z"},
        {" 2026-03-01 12:00 utc ", "2026-03-01T12:00:00.000000Z"},
        {"2026-03-01 12:00:01.5+02", "2026-03-01T10:00:01.500000Z"},
        {"2026-03-01t12:00:01,1234567-0530", "2026-03-01T17:30:01.123456Z"},
        {"2026-03-01 9:05", "2026-03-01T08:05:00.000000Z"},
        {"2026-03-01", "2026-02-28T23:00:00.000000Z"},
        {"2026-02-30T12:00:00Z", "refused"},
        {"2026-03-01T24:00:00Z", "refused"},
        {"2026-03-01T12:00:00 CET", "refused"},
        {"1772366400", "refused"},
        {"yesterday", "refused"},
        {"", "refused"},
    };
    setenv("TZ", "CET-1", true);
    tzset();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(in_utc(cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST(ages)
{
    int64_t before = clock_wall_ms() * MILLISECOND;
    int64_t moment;
    ck_assert(moment_from_text(task, "2 hours ago", "--to", &moment));
    ck_assert_int_ge(moment + 7200 * SECOND, before);
    ck_assert_int_le(moment + 7200 * SECOND, clock_wall_ms() * MILLISECOND);
}
END_TEST

START_TEST(a_time_before_1970_has_a_positive_fraction)
{
    ck_assert_str_eq(moment_as_text(task, -1), "1969-12-31T23:59:59.999999Z");
}
END_TEST

SUITE("moment", written_times, ages, a_time_before_1970_has_a_positive_fraction)
