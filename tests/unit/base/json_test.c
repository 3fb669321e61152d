#include "base/json.h"

#include "unit.h"

#define BYTES(literal) ((Span){literal, sizeof(literal) - 1})

START_TEST(a_nul_byte_is_refused_wherever_it_stands)
{
    const Span texts[] = {BYTES("12\0"), BYTES("[12\0]"), BYTES("[true\0,1]"), BYTES("[1]\0")};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_fails(json_parse(task, texts[i], "it"), ERR_BAD_REQUEST, "it is not valid JSON");
}
END_TEST

START_TEST(the_start_of_a_text_is_judged_without_its_rest)
{
    size_t size;
    assert_ok(json_parse_start(task, (Span){0}, BYTES("[12]\0"), "it", &size));
    ck_assert_uint_eq(size, 4);
    assert_fails(json_parse_start(task, (Span){0}, BYTES("[12\0] "), "it", &size), ERR_BAD_REQUEST,
                 "NUL byte");
}
END_TEST

SUITE("json", a_nul_byte_is_refused_wherever_it_stands,
      the_start_of_a_text_is_judged_without_its_rest)
