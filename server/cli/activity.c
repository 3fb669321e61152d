#include "cli/activity.h"

#include "cli/answer.h"
#include "client/call.h"

bool activity_open(Task *task, const Options *options, Subject *subject)
{
    return subject_read_table(task, options, subject) && subject_connect(task, subject);
}

json_t *activity_get(Task *task, Subject *subject, const char *last)
{
    return rest_call(task, &subject->client, "GET", subject_table_route(task, subject, last), NULL);
}

const char *activity_engine(Task *task, const json_t *object)
{
    const char *version = answer_text(task, object, "engine-version");
    return task_format(task, "%s%s%s", answer_text(task, object, "engine"), *version ? " " : "",
                       version);
}
