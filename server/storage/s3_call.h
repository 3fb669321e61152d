/* One signed request to S3, with its retries. Private to storage/. */
#pragma once

#include "base/xml.h"
#include "storage/storage.h"

typedef struct {
    const char *bucket;
    const char *key; /* empty for the bucket itself */
} Object;

enum {
    MOST_S3_HEADERS = 4
};

typedef struct {
    const char *method;
    Object object;
    const char *query; /* encoded; may be NULL */
    Span body;
    const char *headers[MOST_S3_HEADERS]; /* lines; any may be NULL */
    size_t largest_answer;                /* 0 for a document of S3's own */
    const char *result;                   /* the element that a success must consist of, or NULL */
    bool wants_etag;
    bool misstates_hash; /* of the body, to find out whether the store checks it */
} S3Call;

typedef struct {
    int status;
    Span body;
    const char *etag;
    Element *document; /* if the answer is S3's own */
    const char *code;  /* of an error, or NULL */
    bool was_repeated; /* an earlier try may have had its effect */
} S3Answer;

/* Succeeds once S3 has given an answer that trying again would not change, even a refusal. */
bool s3_call(Task *task, const Storage *storage, const S3Call *call, S3Answer *answer);

/* Always fails, in S3's words. */
bool s3_fail(Task *task, const S3Call *call, const S3Answer *answer);

/* s3_call(), where a refusal is a failure too. */
bool s3_expect(Task *task, const Storage *storage, const S3Call *call, S3Answer *answer);
