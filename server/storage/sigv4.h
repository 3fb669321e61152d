/* AWS Signature Version 4. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *access_key_id;
    const char *secret_access_key;
    const char *session_token; /* may be NULL */
} AwsKeys;

typedef struct {
    const char *method;
    const char *path;  /* encoded, as it is sent */
    const char *query; /* likewise, in any order; may be empty */
    TextList headers;  /* "Name: value", with the host and the time among them; all are signed */
    const char *payload_hash;
    const char *time; /* such as 20130524T000000Z */
    const char *region;
    const char *service;
} Signable;

/* The value of the Authorization header. */
const char *sigv4_authorization(Task *task, const Signable *request, const AwsKeys *keys);

/* Signs as of now. Gives the request's headers, followed by the host, the time, the payload's hash,
 * any session token, and the authorization. */
TextList sigv4_sign(Task *task, Signable request, const char *host, const AwsKeys *keys);

/* An object's key as a path, in the one form that is signed. */
const char *aws_encode_key(Task *task, const char *key);

/* Such as https://s3.eu-west-1.amazonaws.com. */
const char *aws_endpoint(Task *task, const char *service, const char *region);
