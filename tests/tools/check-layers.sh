#!/bin/sh
# Checks the rules of docs/architecture.md that a compiler cannot: which folder may include
# which, where each library is confined, and the banned calls.
set -eu

row_of() {
    case $1 in
    base) echo 1 ;;
    iceberg | http) echo 2 ;;
    metastore | storage | scan) echo 3 ;;
    auth | client) echo 4 ;;
    catalog) echo 5 ;;
    backup | care | import) echo 6 ;;
    api | bench) echo 7 ;;
    cli) echo 8 ;;
    *) echo 99 ;;
    esac
}

check_includes() {
    grep -rHo '^#include "[a-z]*/' server | sort -u | while IFS= read -r line; do
        file=${line%%:*}
        from=$(echo "$file" | cut -d/ -f2)
        to=$(echo "$line" | cut -d'"' -f2 | tr -d /)
        if [ "$from" != "$to" ] && [ "$(row_of "$to")" -ge "$(row_of "$from")" ]; then
            echo "$file: $from/ may not include $to/"
        fi
    done
    grep -rn '^#include ".*\.\./' server || true
}

confine() {
    grep -rlE "$1" server | grep -v "^server/$2/" | sed "s|\$|: $3 belongs in $2/|"
}

faults=$(
    check_includes
    confine '<libpq-fe\.h>' metastore libpq
    confine '"(SELECT|INSERT|UPDATE|WITH) ' metastore SQL
    confine '<microhttpd\.h>' http libmicrohttpd
    confine '<gnutls/' http GnuTLS
    confine '<curl/' http libcurl
    grep -rlE '<(unistd|fcntl|sys/socket)\.h>' server/iceberg server/scan |
        sed 's|$|: iceberg/ and scan/ do no I/O|'
    grep -rnE '\b(strcpy|strcat|sprintf|vsprintf|strtok|atoi|atol|gets|system)\(' server |
        sed 's|$|: banned call|'
)

if [ -n "$faults" ]; then
    echo "$faults" >&2
    exit 1
fi
