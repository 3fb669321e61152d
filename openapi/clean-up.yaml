openapi: 3.1.0
info:
  title: icekeel clean-up API
  version: "1"
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    Expires snapshots and removes orphan files, now or on a schedule. No route deletes a file: it
    queues a job, which waits for the deletion grace and for backups. See docs/maintenance.md.
servers:
  - url: http://127.0.0.1:8181
security: [{Bearer: []}]

paths:
  /management/v1/warehouses/{warehouse}/namespaces/{namespace}/tables/{table}/expire:
    parameters: &table
      - {$ref: "#/components/parameters/Warehouse"}
      - name: namespace
        in: path
        required: true
        description: Its levels, joined by U+001F.
        schema: {type: string}
      - {name: table, in: path, required: true, schema: {type: string}}
    post:
      operationId: expireSnapshots
      summary: Commit the removal of expired snapshots, branches and tags
      description: Needs `write`. If nothing has expired, nothing is committed.
      parameters: &key [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                older-than-seconds: {$ref: "#/components/schemas/Age"}
                retain-last: {$ref: "#/components/schemas/RetainLast"}
                dry-run: {type: boolean, default: false}
      responses:
        "200":
          description: What was removed, or would be.
          content:
            application/json:
              schema:
                type: object
                required: [snapshots-removed, refs-removed, snapshots-kept, metadata-location]
                additionalProperties: false
                properties:
                  snapshots-removed: {type: array, items: {type: integer, format: int64}}
                  refs-removed: {type: array, items: {type: string}}
                  snapshots-kept: {type: integer}
                  metadata-location: {type: string}
        "400": {$ref: "#/components/responses/Failure"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/Failure"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}/namespaces/{namespace}/tables/{table}/orphans:
    parameters: *table
    get:
      operationId: listOrphans
      summary: List the files in a table's location that nothing needs
      description: Needs `read`. It goes on for as long as the client waits.
      parameters:
        - {name: older-than-seconds, in: query, schema: {$ref: "#/components/schemas/Age"}}
      responses:
        "200":
          description: The totals count all orphans, even if not all are named.
          content:
            application/json:
              schema:
                type: object
                required: [modified-before, count, bytes, files]
                additionalProperties: false
                properties:
                  modified-before: {$ref: "#/components/schemas/Time"}
                  count: {type: integer}
                  bytes: {type: integer, format: int64}
                  files:
                    type: array
                    maxItems: 100000
                    items:
                      type: object
                      required: [location, bytes, modified-at]
                      additionalProperties: false
                      properties:
                        location: {type: string}
                        bytes: {type: integer, format: int64}
                        modified-at: {$ref: "#/components/schemas/Time"}
        "400": {$ref: "#/components/responses/Failure"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/Failure"}
        "422":
          $ref: "#/components/responses/Failure"
          description: A manifest or a manifest list is missing or damaged, or the database is behind.
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: deleteOrphans
      summary: Queue a job that finds a table's orphans and deletes them
      description: Needs `write`.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                older-than-seconds: {$ref: "#/components/schemas/Age"}
                modified-before:
                  $ref: "#/components/schemas/Time"
                  description: From a listing, so that no file goes that was too young for it.
      responses:
        "200":
          description: The job is queued.
          content:
            application/json:
              schema:
                type: object
                required: [job-id, modified-before]
                additionalProperties: false
                properties:
                  job-id: {type: integer, format: int64}
                  modified-before: {$ref: "#/components/schemas/Time"}
        "400": {$ref: "#/components/responses/Failure"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/Failure"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}/schedules:
    parameters: &warehouse [{$ref: "#/components/parameters/Warehouse"}]
    get:
      operationId: listSchedules
      summary: List the schedules on what the caller may read
      responses:
        "200":
          description: In the order of their targets' names.
          content:
            application/json:
              schema:
                type: object
                required: [schedules]
                additionalProperties: false
                properties:
                  schedules: {type: array, items: {$ref: "#/components/schemas/Schedule"}}
        "404": {$ref: "#/components/responses/Failure"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: setSchedule
      summary: Set or change the schedule of a warehouse, a namespace or a table
      description: >-
        Needs `manage` on the target. Limits that are left out stay as they were. The next run is one
        interval later.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ScheduleKey"
              required: [every-seconds]
              properties:
                every-seconds: {$ref: "#/components/schemas/Interval"}
                older-than-seconds: {$ref: "#/components/schemas/Age"}
                retain-last: {$ref: "#/components/schemas/RetainLast"}
      responses: &schedule
        "200":
          description: The schedule.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        "400": {$ref: "#/components/responses/Failure"}
        "404": {$ref: "#/components/responses/Failure"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}/schedules/unset:
    parameters: *warehouse
    post:
      operationId: unsetSchedule
      summary: Remove a schedule, so that the next one above it counts
      description: Needs `manage` on the target.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ScheduleKey"}
      responses: *schedule

components:
  securitySchemes:
    Bearer: {type: http, scheme: bearer}

  parameters:
    Warehouse: {name: warehouse, in: path, required: true, schema: {type: string}}
    IdempotencyKey: {name: Idempotency-Key, in: header, schema: {type: string, format: uuid}}

  responses:
    Failure:
      description: An error.
      content: &error
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error:
                type: object
                required: [message, type, code]
                properties:
                  message: {type: string}
                  type: {type: string}
                  code: {type: integer}
    Forbidden:
      description: The caller lacks the privilege, or the table has `gc.enabled=false`.
      content: *error

  schemas:
    Time: {type: string, format: date-time}
    Age:
      type: integer
      minimum: 0
      maximum: 1576800000
      description: >-
        For snapshots, it takes the place of the table's `history.expire.max-snapshot-age-ms`. For
        orphans, the default is three days.
    RetainLast:
      type: integer
      minimum: 1
      maximum: 1576800000
      description: >-
        For expire only. It takes the place of the table's `history.expire.min-snapshots-to-keep`.
    Interval:
      type: integer
      minimum: 0
      maximum: 1576800000
      description: 0 turns the action off for the target, whatever is set above it.
    Action: {enum: [expire, orphans]}
    Levels: {type: array, items: {type: string}, description: Empty for the whole warehouse.}

    ScheduleKey:
      type: object
      required: [action, namespace]
      properties:
        action: {$ref: "#/components/schemas/Action"}
        namespace: {$ref: "#/components/schemas/Levels"}
        name:
          type: string
          description: A table or, if there is none of that name, the last level of a namespace.

    Schedule:
      type: object
      required: [action, kind, namespace, every-seconds]
      additionalProperties: false
      properties:
        action: {$ref: "#/components/schemas/Action"}
        kind: {enum: [warehouse, namespace, table]}
        namespace: {$ref: "#/components/schemas/Levels"}
        name: {type: string}
        every-seconds: {$ref: "#/components/schemas/Interval"}
        older-than-seconds: {$ref: "#/components/schemas/Age"}
        retain-last: {$ref: "#/components/schemas/RetainLast"}
        due-at: {$ref: "#/components/schemas/Time"}
        last-run:
          type: object
          required: [ended-at, tables, changed, failed]
          additionalProperties: false
          properties:
            ended-at: {$ref: "#/components/schemas/Time"}
            tables: {type: integer}
            changed: {type: integer, description: Tables that got a commit or a job.}
            failed: {type: integer}
            failure: {type: string, description: "The last one, with the name of its table."}
