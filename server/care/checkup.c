#include "care/checkup.h"

#include "care/figures.h"

json_t *checkup_add_finding(Checkup *checkup, Symptom symptom)
{
    json_t *finding =
        json_pack("{s:s, s:s, s:b, s:o, s:s, s:[]}", "id", symptom.id, "severity",
                  severity_name(symptom.severity), "is-estimate", symptom.is_estimate, "summary",
                  json_text(symptom.summary), "why", symptom.why, "commands");
    json_array_append(checkup->findings[symptom.severity], finding);
    return json_object_get(finding, "commands");
}

int64_t checkup_setting(const Checkup *checkup, const char *name, int64_t fallback)
{
    int64_t number;
    const char *text = metadata_loose_property(checkup->task, checkup->metadata, name);
    return text_to_int(text, &number) && number > 0 ? figure_of(number) : fallback;
}

void checkup_advise_optimize(Checkup *checkup, json_t *commands, int64_t size)
{
    bool is_round = size % MIB == 0;
    remedy_trino_alter(
        &checkup->remedies, commands,
        task_format(checkup->task, " EXECUTE optimize(file_size_threshold => '%lld%s')",
                    (long long)(is_round ? size / MIB : size), is_round ? "MB" : "B"));
}
