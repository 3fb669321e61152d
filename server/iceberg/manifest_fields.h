/* The fields of manifest lists and manifests that are read, with their ids. Private to iceberg/
 * and scan/. */
#pragma once

#include "iceberg/avro.h"

#define LIST_FIELDS(X)            \
    X(MANIFEST_PATH, 500)         \
    X(MANIFEST_SIZE, 501)         \
    X(MANIFEST_SPEC, 502)         \
    X(MANIFEST_ADDED_BY, 503)     \
    X(MANIFEST_ADDED_FILES, 504)  \
    X(MANIFEST_KEPT_FILES, 505)   \
    X(MANIFEST_SUMMARIES, 507)    \
    X(MANIFEST_SEQUENCE, 515)     \
    X(MANIFEST_CONTENT, 517)      \
    X(MANIFEST_FIRST_ROW_ID, 520) \
    X(SUMMARY_HAS_NULL, 509)      \
    X(SUMMARY_LOWER, 510)         \
    X(SUMMARY_UPPER, 511)         \
    X(SUMMARY_HAS_NAN, 518)

/* Each map of statistics is followed by its key and its value. The fields of the partition come
 * after all these. */
#define ENTRY_FIELDS(X)           \
    X(ENTRY_STATUS, 0)            \
    X(ENTRY_SNAPSHOT, 1)          \
    X(ENTRY_SEQUENCE, 3)          \
    X(ENTRY_PATH, 100)            \
    X(ENTRY_FORMAT, 101)          \
    X(ENTRY_RECORDS, 103)         \
    X(ENTRY_SIZE, 104)            \
    X(ENTRY_KEY_METADATA, 131)    \
    X(ENTRY_SPLIT_OFFSETS, 132)   \
    X(ENTRY_CONTENT, 134)         \
    X(ENTRY_EQUALITY_IDS, 135)    \
    X(ENTRY_SORT_ORDER, 140)      \
    X(ENTRY_FIRST_ROW_ID, 142)    \
    X(ENTRY_REFERENCED_FILE, 143) \
    X(ENTRY_VECTOR_OFFSET, 144)   \
    X(ENTRY_VECTOR_SIZE, 145)     \
    X(ENTRY_SIZES, 108)           \
    X(SIZES_KEY, 117)             \
    X(SIZES_VALUE, 118)           \
    X(ENTRY_COUNTS, 109)          \
    X(COUNTS_KEY, 119)            \
    X(COUNTS_VALUE, 120)          \
    X(ENTRY_NULLS, 110)           \
    X(NULLS_KEY, 121)             \
    X(NULLS_VALUE, 122)           \
    X(ENTRY_NANS, 137)            \
    X(NANS_KEY, 138)              \
    X(NANS_VALUE, 139)            \
    X(ENTRY_LOWERS, 125)          \
    X(LOWERS_KEY, 126)            \
    X(LOWERS_VALUE, 127)          \
    X(ENTRY_UPPERS, 128)          \
    X(UPPERS_KEY, 129)            \
    X(UPPERS_VALUE, 130)

#define AS_ENUM(name, id) name,
enum {
    LIST_FIELDS(AS_ENUM) LIST_FIELD_COUNT
};
enum {
    ENTRY_FIELDS(AS_ENUM) ENTRY_FIELD_COUNT
};
#undef AS_ENUM

enum {
    STATUS_ADDED = 1,
    STATUS_DELETED = 2
};

bool manifest_read_path(Task *task, Span path, const char **location);
