#include "base/quote.h"
#include "unit.h"

START_TEST(shell_words)
{
    static const char *const cases[][2] = {
        {"s3://lake/Sales_1.orders", "s3://lake/Sales_1.orders"},
        {"", "''"},
        {"`a.b`.$c é", "'`a.b`.$c é'"},
        {"it's", "'it'\\''s'"},
        {"a\n", "$'a\\012'"},
        {"\033[2J'\\\xff", "$'\\033[2J\\047\\134\\377'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(quote_shell_word(task, cases[i][0]), cases[i][1]);
}
END_TEST

SUITE("quote", shell_words)
