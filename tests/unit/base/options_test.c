#include "unit.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/options.h"

static Options options;

/* Leaves only these variables, so that the caller's own settings play no part. */
static void set_environment(const char *assignments)
{
    clearenv();
    TextList words = text_split(task, assignments, ' ');
    for (size_t i = 0; i < words.count; i++) {
        TextList sides = text_split(task, words.items[i], '=');
        if (sides.count == 2)
            setenv(sides.items[0], sides.items[1], 1);
    }
}

/* Loads the options of `serve`. The configuration file lives in memory. */
static bool load(const char *flags, const char *variables, const char *file)
{
    int descriptor = memfd_create("config", 0);
    ck_assert_int_eq(write(descriptor, file, strlen(file)), strlen(file));
    set_environment(variables);

    const char *line =
        task_format(task, "--config=/proc/self/fd/%d%s%s", descriptor, *flags ? " " : "", flags);
    bool loaded = options_load(task, FOR_SERVE, text_split(task, line, ' '), &options);
    close(descriptor);
    return loaded;
}

START_TEST(flag_then_variable_then_file_then_default)
{
    assert_ok(load("--max-requests 1", "ICEKEEL_MAX_REQUESTS=2 ICEKEEL_CACHE_SIZE=2MiB",
                   "max-requests = 3\ncache_size = 3MiB\nidle-timeout = 3s # a comment\n"));
    ck_assert_int_eq(options.max_requests, 1);
    ck_assert_int_eq(options.cache_size, 2 * MIB);
    ck_assert_int_eq(options.idle_timeout, 3 * SECOND);
    ck_assert_int_eq(options.max_body_size, 64 * MIB);
}
END_TEST

START_TEST(a_list_comes_whole_from_one_source)
{
    static const char variable[] = "ICEKEEL_ALLOW_LOCATION=c,\td\r";
    static const char file[] = "allow-location = e\nallow-location = \"f g\"\n";
    assert_ok(load("--allow-location a --allow-location=b", variable, file));
    ck_assert_str_eq(text_join(task, options.allow_location, '|'), "a|b");
    assert_ok(load("", variable, file));
    ck_assert_str_eq(text_join(task, options.allow_location, '|'), "c|d");
    assert_ok(load("", "", file));
    ck_assert_str_eq(text_join(task, options.allow_location, '|'), "e|f g");
}
END_TEST

START_TEST(a_flag_can_turn_a_switch_off_again)
{
    assert_ok(load("--json=false --adopt-warehouse", "ICEKEEL_JSON=true", ""));
    ck_assert(!options.json && options.adopt_warehouse);
}
END_TEST

START_TEST(only_a_file_may_hold_options_of_another_command)
{
    assert_ok(load("", "", "data-dir = here\n"));
    assert_fails(load("--data-dir here", "", ""), ERR_BAD_REQUEST, "unknown option --data-dir");
}
END_TEST

START_TEST(an_error_names_its_origin)
{
    assert_fails(load("--max-requests 0", "", ""), ERR_BAD_REQUEST, "--max-requests must be");
    assert_fails(load("--max-body-size 2GiB", "", ""), ERR_BAD_REQUEST, "at most 1GiB");
    assert_fails(load("--listen", "", ""), ERR_BAD_REQUEST, "--listen needs a value");
    assert_fails(load("", "ICEKEEL_IDLE_TIMEOUT=5", ""), ERR_BAD_REQUEST, "ICEKEEL_IDLE_TIMEOUT");
    assert_fails(load("", "", "colour = blue\n"), ERR_BAD_REQUEST, "unknown key 'colour'");
    assert_fails(load("", "", "json = true\nno value\n"), ERR_BAD_REQUEST, "line 2");
}
END_TEST

SUITE("options", flag_then_variable_then_file_then_default, a_list_comes_whole_from_one_source,
      a_flag_can_turn_a_switch_off_again, only_a_file_may_hold_options_of_another_command,
      an_error_names_its_origin)
