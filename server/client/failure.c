#include "client/failure.h"

typedef struct {
    const char *token;
    const char *credential;
    const char *endpoint;
} OptionNames;

static OptionNames names_for(const RestCatalog *catalog)
{
    if (catalog->is_source)
        return (OptionNames){"--from-token", "--from-credential (or ICEKEEL_FROM_CREDENTIAL)",
                             "--from-oauth-uri and --from-scope"};
    return (OptionNames){"--token", "--credential (or ICEKEEL_CREDENTIAL)",
                         "--oauth-uri and --scope"};
}

const char *failure_without_secret(Task *task, Span text, const char *secret)
{
    char *copy = arena_copy_text(&task->arena, text.size > 0 ? text : span_of(""));
    for (char *at = copy; at && secret && *secret && (at = strstr(at, secret));
         at += strlen(secret))
        memset(at, '*', strlen(secret));
    return copy ? copy : "";
}

static const char *advice_on_token(Task *task, const RestCatalog *catalog)
{
    OptionNames names = names_for(catalog);
    if (catalog->login)
        return task_format(task, ". The token was new, so check %s", names.endpoint);
    return task_format(task, ". Give ID:SECRET as %s, or a %s%s", names.credential,
                       catalog->token ? "valid " : "", names.token);
}

/* Without a token there is no principal whose grants could be the cause. */
static const char *advice_on_rights(Task *task, const RestClient *client, const char *message)
{
    if (!client->token.text || strstr(message, "icekeel explain"))
        return "";
    if (client->catalog->is_source)
        return task_format(task, ". Give a %s that may read it",
                           names_for(client->catalog).credential);
    return ". If a grant is missing, icekeel explain shows which";
}

bool failure_from_answer(Task *task, const RestClient *client, const RestRequest *request,
                         const HttpResponse *response)
{
    if (!task_ok(task))
        return false;
    json_t *error = json_object_get(rest_object(task, response), "error");
    const char *message = json_get_text(error, "message");
    message = failure_without_secret(task, message ? span_of(message) : response->body,
                                     client->token.text);

    if (rest_refuses_token(response) || response->status == 403)
        return fail(task, ERR_UNAVAILABLE, "Refused with %d: %.1000s%s", response->status, message,
                    response->status == 403 ? advice_on_rights(task, client, message)
                                            : advice_on_token(task, client->catalog));
    return fail(task, ERR_UNAVAILABLE, "%s %.200s was answered with %d: %.1000s", request->method,
                request->path, response->status, message);
}

const char *failure_login_advice(Task *task, const RestCatalog *catalog, int status)
{
    OptionNames names = names_for(catalog);
    bool is_about_the_client = status == 400 || status == 401 || status == 403;
    return is_about_the_client
               ? task_format(task, "Check the ID:SECRET of %s", names.credential)
               : task_format(task, "Check %s, or leave out %s if the catalog needs none",
                             names.endpoint, names.credential);
}

const char *failure_connection_advice(const RestClient *client, const char *url,
                                      const HttpResponse *response)
{
    if (response->untrusted)
        return ". If a private authority issued the certificate, give its own as --ca-file";
    if (response->hung_up && !client->was_answered && text_starts_with(url, "http://"))
        return ". If it serves TLS, the URL must start with https://";
    return "";
}
