#include "unit.h"

#include "base/clock.h"
#include "base/units.h"

enum {
    REFUSED = -1
};

typedef struct {
    const char *text;
    int64_t value;
} Case;

static void check_cases(bool (*parse)(const char *, int64_t *), const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t value;
        if (!parse(cases[i].text, &value))
            value = REFUSED;
        ck_assert_msg(value == cases[i].value, "'%s' gave %lld", cases[i].text, (long long)value);
    }
}

START_TEST(sizes)
{
    static const Case cases[] = {
        {"4096", 4096},
        {"64MiB", 64 * MIB},
        {"1.5 gb", 1536 * MIB},
        {"2k", 2 * KIB},
        {"", REFUSED},
        {"MiB", REFUSED},
        {"-1", REFUSED},
        {"1e3", REFUSED},
        {"0x10", REFUSED},
        {"nan", REFUSED},
        {"1.2.3", REFUSED},
        {"1 MiB each", REFUSED},
        {"999999999999G", REFUSED},
    };
    check_cases(size_from_text, cases, COUNT_OF(cases));
}
END_TEST

START_TEST(durations)
{
    static const Case cases[] = {
        {"250ms", 250 * MILLISECOND},
        {"30s", 30 * SECOND},
        {"10 min", 600 * SECOND},
        {"1.5h", 5400 * SECOND},
        {"1D", 86400 * SECOND},
        {"30", REFUSED},
        {"6M", REFUSED},
        {"6 MIN", 360 * SECOND},
        {"1h30m", REFUSED},
        {"infs", REFUSED},
        {"99999999d", REFUSED},
    };
    check_cases(duration_from_text, cases, COUNT_OF(cases));
}
END_TEST

SUITE("units", sizes, durations)
