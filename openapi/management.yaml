openapi: 3.1.0
info:
  title: icekeel management API
  version: "1"
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    What the commands that take `--uri` call. It is served on the same port as the catalog API, and
    its errors have the same shape.

    - A 4xx or 503 answer means that the request changed nothing in the catalog.
    - What the caller may not see is answered as if it did not exist.
    - A path that no document lists gets 404, and a listed path with another method 405.
servers:
  - url: http://127.0.0.1:8181
security: [{Bearer: []}]

paths:
  /management/v1/warehouses:
    get:
      operationId: listWarehouses
      summary: List the warehouses by name
      responses:
        "200": {$ref: "#/components/responses/Warehouses"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createWarehouse
      summary: Create a warehouse
      description: >-
        The daemon first proves that it can write, read, list and delete under the root. It
        answers 400 and names the step if it cannot, and also if the root overlaps another
        warehouse or a table, or has another catalog's marker. Every daemon serves the new
        warehouse at once.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/NewWarehouse"}
      responses:
        "200": {$ref: "#/components/responses/Warehouse"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}:
    parameters: [{name: warehouse, in: path, required: true, schema: {type: string}}]
    get:
      operationId: loadWarehouse
      summary: Show a warehouse
      responses:
        "200": {$ref: "#/components/responses/Warehouse"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: changeWarehouse
      summary: Set and remove a warehouse's settings
      description: >-
        The storage is probed again with the new settings. Other daemons notice within a second.
        `default` follows the daemons' options, so changing it is 400.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/SettingChanges"}
      responses:
        "200": {$ref: "#/components/responses/Warehouse"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: dropWarehouse
      summary: Drop a warehouse that holds no namespace
      description: Its files stay. Other daemons notice within a second. Dropping `default` is 400.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}/import:
    parameters: [{name: warehouse, in: path, required: true, schema: {type: string}}]
    post:
      operationId: importPointer
      summary: Follow another catalog's pointer to a table or a view
      description: |
        A free name is registered. A taken one moves to the file only if that has the same UUID,
        and either the file's `metadata-log` has the current one, or the file is no older and the
        change log shows that nothing but registering has moved the pointer. Otherwise, and if a
        commit lands meanwhile, the answer is 409. A dry run needs no namespace.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [kind, namespace, name, metadata-location]
              properties:
                kind: {enum: [table, view]}
                namespace: {type: array, items: {type: string}}
                name: {type: string}
                metadata-location: {type: string}
                dry-run: {type: boolean, default: false}
      responses:
        "200":
          description: What was done, or would be.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content:
            application/json:
              schema:
                type: object
                required: [outcome]
                additionalProperties: false
                properties:
                  outcome:
                    enum: [added, updated, unchanged, ahead]
                    description: With `ahead`, commits here have followed that file, and are kept.
        "404":
          description: The warehouse, the namespace or the file does not exist.
          headers: {X-Request-Id: {$ref: "#/components/headers/RequestId"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}/history:
    parameters: [{name: warehouse, in: path, required: true, schema: {type: string}}]
    get:
      operationId: listHistory
      summary: List the changes of a table, a view, a function or a namespace, newest first
      description: |
        A name has the changes of everything that has or had it, dropped or not. A table is followed
        back through its earlier names, and one that left is followed until it left. A namespace has
        its own changes and those of its tables, views and functions, but not those of nested
        namespaces. Changes are kept for `--log-retention`.
      parameters:
        - name: namespace
          in: query
          required: true
          description: The levels, joined by U+001F.
          schema: {type: string}
        - {name: name, in: query, schema: {$ref: "#/components/schemas/SubjectName"}}
        - {name: function, in: query, schema: {$ref: "#/components/schemas/IsFunction"}}
        - name: snapshot
          in: query
          description: Keeps only the changes that added or removed this snapshot.
          schema: {type: integer, format: int64}
        - name: pageToken
          in: query
          description: Empty or absent for the first page, then the last `next-page-token`.
          schema: {type: string}
        - name: pageSize
          in: query
          description: A page has at most 1,000.
          schema: {type: integer, minimum: 1, default: 100}
      responses:
        "200": {$ref: "#/components/responses/ChangePage"}
        "404": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}/rollback:
    parameters: [{name: warehouse, in: path, required: true, schema: {type: string}}]
    post:
      operationId: rollBackTable
      summary: Move a table's main branch to another of its snapshots
      description: |
        An ordinary commit: main keeps its retention settings, and no snapshot is removed. `time` goes
        by the table's snapshot log. If another commit moves main meanwhile, the rollback starts again
        from there, and after 20 such tries it answers 409.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Rollback"}
      responses:
        "200": {$ref: "#/components/responses/RolledBack"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Outrun"}
        "422": {$ref: "#/components/responses/FilesMissing"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}/undrop:
    parameters: [{name: warehouse, in: path, required: true, schema: {type: string}}]
    post:
      operationId: undrop
      summary: Bring back the table, view, function or namespace that was last dropped under a name
      description: |
        Dropped namespaces above it come back too, and its queued deletions are cancelled. Its name,
        UUID and locations must be free, and the snapshots that its branches and tags name must be
        whole. An unregistered table is refused, since another catalog may have committed to it.

        A namespace comes back with what was emptied out of it on the way to its drop: the drops in
        and under it, going back from its own, up to the first pause of over ten minutes or the last
        time that something was created there. Tables that were unregistered, or have been registered
        again, are left out. All of that comes back, or nothing does.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Undrop"}
      responses:
        "200": {$ref: "#/components/responses/Undropped"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/InTheWay"}
        "422": {$ref: "#/components/responses/FilesMissing"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}/rewind:
    parameters: [{name: warehouse, in: path, required: true, schema: {type: string}}]
    post:
      operationId: rewind
      summary: Put a namespace, or one name, back as it was at a time
      description: |
        Every table, view and function that is there now or was there then, nested namespaces
        included, gets the name and the state that it had then, in one transaction. What was created
        since is dropped without a purge, and what was dropped comes back. A live namespace keeps its
        properties, and everything keeps its protection. A transaction that began by `time` counts
        whole.

        A table gets a new metadata file, a child of its current one, with the old refs, schema, spec,
        sort order, properties and location. Its format version and counters do not move back.

        - The snapshots that the old refs name must be whole. Other expired ones come back, without
          their statistics, if their files exist.
        - Later snapshots stay, unless a later spec needs a column that the old schema lacks, or the
          id of a schema or spec has been given out again. Then they go, with the later specs.
        - If the current metadata file is gone or damaged, the table gets the old file itself.
        - A format 1 table that goes back past a new partition field must be upgraded before it gets
          another, since that format needs partition ids without gaps.

        A time in the future, or before what the change log retains, is 400.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Rewind"}
      responses:
        "200": {$ref: "#/components/responses/Rewound"}
        "403": {$ref: "#/components/responses/Protected"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/InTheWay"}
        "422": {$ref: "#/components/responses/FilesMissing"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}/protection:
    parameters: [{name: warehouse, in: path, required: true, schema: {type: string}}]
    post:
      operationId: setProtection
      summary: Protect a table, a view or a namespace against drop, or lift that
      description: |
        What is protected, or lies anywhere under a protected namespace, answers 403 to a drop, a
        purge, an unregister, a register that would put another table in its place, and a rewind that
        would drop it. Commits and renames go on, also out of a protected namespace.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Protection"}
      responses:
        "200": {$ref: "#/components/responses/Marked"}
        "404": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/jobs:
    get:
      operationId: listJobs
      summary: List the jobs that delete files, newest first
      parameters:
        - {name: state, in: query, schema: {$ref: "#/components/schemas/JobState"}}
        - name: pageToken
          in: query
          description: Empty or absent for the first page, then the last `next-page-token`.
          schema: {type: string}
        - {name: pageSize, in: query, schema: {type: integer, minimum: 1, default: 100}}
      responses:
        "200": {$ref: "#/components/responses/JobPage"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/jobs/{job}/cancel:
    parameters: [{name: job, in: path, required: true, schema: {type: string}, description: Its id.}]
    post:
      operationId: cancelJob
      summary: Cancel a queued, running or failed job for good
      description: >-
        A running job stops before its next batch, and what it has deleted stays deleted. A job
        that is cancelled already is 204 again; one that is done or skipped is 409.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/NoSuchJob"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/jobs/pause:
    post:
      operationId: pauseJobs
      summary: Stop all daemons from deleting files
      description: A running job stops before its next batch. The pause outlasts restarts.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "200": {$ref: "#/components/responses/Paused"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/jobs/resume:
    post:
      operationId: resumeJobs
      summary: End a pause
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "200": {$ref: "#/components/responses/Paused"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/read-only:
    get:
      operationId: showReadOnly
      summary: Say whether changes are refused
      responses:
        "200": {$ref: "#/components/responses/ReadOnly"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: setReadOnly
      summary: Make all daemons refuse changes, or take them again
      description: >-
        No change lands after the answer to `true`. The switch outlasts restarts. `false` also ends
        the `--read-only` of the daemon that answers, if it finds a primary.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [read-only]
              properties: {read-only: {type: boolean}}
      responses:
        "200": {$ref: "#/components/responses/ReadOnly"}
        "400": {$ref: "#/components/responses/Failure"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    Bearer: {type: http, scheme: bearer, description: "See access.yaml."}

  parameters:
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A resend with the same key gets the first answer, and changes nothing.
      schema: {type: string, format: uuid}

  headers:
    RequestId:
      description: Names the request in the daemon's log.
      required: true
      schema: {type: string, minLength: 1}

  requestBodies:
    NewWarehouse:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [name, root]
            properties:
              name: {$ref: "#/components/schemas/WarehouseName"}
              root: {$ref: "#/components/schemas/Root"}
              settings: {$ref: "#/components/schemas/Settings"}
    SettingChanges:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties:
              updates: {$ref: "#/components/schemas/Settings"}
              removals: {type: array, items: {type: string}, description: Names of settings.}
    Rollback:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [namespace, name]
            oneOf: [{required: [snapshot-id]}, {required: [tag]}, {required: [time]}]
            properties:
              namespace: {$ref: "#/components/schemas/Levels"}
              name: {type: string}
              snapshot-id: {type: integer, format: int64}
              tag: {type: string, description: A branch will do too.}
              time: {type: string, format: date-time}
              dry-run: {$ref: "#/components/schemas/DryRun"}
    Undrop:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [namespace]
            properties:
              namespace: {$ref: "#/components/schemas/Levels"}
              name: {$ref: "#/components/schemas/SubjectName"}
              function: {$ref: "#/components/schemas/IsFunction"}
              as:
                $ref: "#/components/schemas/Name"
                description: >-
                  Where it goes. Without a name, a table keeps its own. For a namespace, a name is
                  one more level.
              dry-run: {$ref: "#/components/schemas/DryRun"}
    Rewind:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [namespace, time]
            properties:
              namespace: {$ref: "#/components/schemas/Levels"}
              name: {$ref: "#/components/schemas/SubjectName"}
              function: {$ref: "#/components/schemas/IsFunction"}
              time: {type: string, format: date-time}
              dry-run: {$ref: "#/components/schemas/DryRun"}
    Protection:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [namespace, protected]
            properties:
              namespace: {$ref: "#/components/schemas/Levels"}
              name: {$ref: "#/components/schemas/SubjectName"}
              protected: {type: boolean}

  responses:
    Done:
      description: Done.
      headers: &traced
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
    Warehouse:
      description: The warehouse as stored.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/Warehouse"}}}
    Warehouses:
      description: The warehouses on which the caller has `read`.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [warehouses]
            additionalProperties: false
            properties:
              warehouses: {type: array, items: {$ref: "#/components/schemas/Warehouse"}}
    JobPage:
      description: Jobs of all warehouses. Those that ended are kept for `--log-retention`.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [paused, jobs]
            additionalProperties: false
            properties:
              paused: {type: boolean}
              jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
              next-page-token:
                type: [string, "null"]
                minLength: 1
                description: Null or absent on the last page.
    Paused:
      description: Whether jobs are paused now.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [paused]
            additionalProperties: false
            properties: {paused: {type: boolean}}
    ReadOnly:
      description: Whether this daemon refuses changes, and why.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [read-only, catalog, daemon]
            additionalProperties: false
            properties:
              read-only: {type: boolean}
              catalog: {type: boolean, description: The switch is on for all daemons.}
              daemon: {type: boolean, description: This one was started with `--read-only`.}
    ChangePage:
      description: A page of the change log.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [changes]
            additionalProperties: false
            properties:
              changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
              next-page-token: {type: [string, "null"], description: Null on the last page.}
    RolledBack:
      description: What was done, or would be.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [to-snapshot-id, changed, metadata-location]
            additionalProperties: false
            properties:
              from-snapshot-id: {type: integer, format: int64, description: Absent without a main.}
              to-snapshot-id: {type: integer, format: int64}
              changed: {type: boolean}
              metadata-location: {type: string}
    Undropped:
      description: What was done, or would be.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [changes]
            additionalProperties: false
            properties:
              changes: {type: array, items: {$ref: "#/components/schemas/Action"}}
    Rewound:
      description: What was done, or would be.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [time, undo-time, changes]
            additionalProperties: false
            properties:
              time: {type: string, format: date-time}
              undo-time: {type: string, format: date-time, description: Rewinding to it undoes this.}
              changes: {type: array, items: {$ref: "#/components/schemas/Action"}}
    Marked:
      description: Its own mark. A namespace above it may protect it as well.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [kind, namespace, protected]
            additionalProperties: false
            properties:
              kind: {$ref: "#/components/schemas/Kind"}
              namespace: {$ref: "#/components/schemas/Levels"}
              name: {type: string}
              protected: {type: boolean}
    Protected:
      description: Something that would be dropped is protected, or the caller has too few grants.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unknown:
      description: The warehouse is absent, or nothing that the request could mean has the name.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    InTheWay:
      description: The name or UUID is taken, deletion has begun, or the table was unregistered.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Outrun:
      description: Other commits kept moving the branch.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    FilesMissing:
      description: Files that it needs are missing or damaged. The message names up to ten.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Absent:
      description: No warehouse has that name.
      headers: *traced
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties: {error: {properties: {type: {const: NoSuchWarehouseException}}}}
    NoSuchJob:
      description: No job has that id.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Conflict:
      description: The name is taken, the warehouse is not empty, or the job has ended.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Busy:
      description: The daemon is overloaded.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {required: true, description: Seconds., schema: {type: integer, minimum: 1}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Failure:
      description: >-
        400, bad input or a failed probe; 401, no good token; 403, too few grants; 413, past a size
        limit; 422, a metadata file is damaged; 500, a fault in the server or an outcome that is not
        known; 503, the database cannot be reached.
      headers: *traced
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties: {error: {properties: {code: {enum: [400, 401, 403, 413, 422, 500, 503]}}}}

  schemas:
    Error:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error:
          type: object
          required: [code, type, message]
          additionalProperties: false
          properties:
            code: {type: integer, description: Always equal to the HTTP status.}
            type: {type: string}
            message: {type: string, minLength: 1}

    WarehouseName:
      type: string
      pattern: '^[A-Za-z0-9_-]{1,63}$'
      description: >-
        A client's `warehouse` setting, and the `{prefix}` of the catalog API. It cannot be a word
        of those routes, such as `config` or `namespaces`.
    Root:
      type: string
      description: A `file:`, `s3:`, `s3a:` or `s3n:` URI. It cannot be changed later.
    Settings:
      type: object
      description: Each is also an option of `icekeel serve`. None is a secret.
      additionalProperties: false
      properties:
        s3-endpoint: {type: string, description: The store's URL. Without it the store is AWS.}
        s3-client-endpoint: {type: string, description: What clients are told instead.}
        s3-region: {type: string}
        s3-path-style: {type: boolean, description: True by default where there is an endpoint.}
        s3-encryption: {enum: [AES256, "aws:kms"], description: Server-side encryption.}
        s3-kms-key: {type: string, description: The key for `aws:kms`.}
        access-delegation:
          type: string
          description: What engines are offered, of `vended-credentials,remote-signing`.
        s3-vending-role: {type: string, description: The role behind vended credentials.}
        s3-vending-lifetime: {type: string, description: From `15m` to `12h`; `1h` by default.}
        profile:
          type: string
          description: The section of the daemons' configuration that holds the credentials.
        allow-location:
          type: array
          items: {type: string}
          description: Places outside the root where tables may lie.
    Warehouse:
      type: object
      required: [name, root, settings]
      additionalProperties: false
      properties:
        name: {$ref: "#/components/schemas/WarehouseName"}
        root: {$ref: "#/components/schemas/Root"}
        settings: {$ref: "#/components/schemas/Settings"}

    JobState:
      enum: [queued, running, done, cancelled, skipped, failed]
      description: |
        - `queued`: nothing is deleted yet. Registering the table again cancels the job.
        - `running`: deletion has begun, and the table can no longer be registered.
        - `cancelled`: by `cancelJob`, or because the table was registered or unregistered in time.
        - `skipped`: the table has `gc.enabled=false`, or its current metadata file is gone.
        - `failed`: a file of the table cannot be understood; `note` says why.
    Job:
      type: object
      required: [id, kind, state, warehouse, relation, queued-at, due-at, files-deleted,
                 files-spared]
      additionalProperties: false
      properties:
        id: {type: integer, format: int64}
        kind:
          enum: [purge, delete-metadata, delete-expired, delete-orphans]
          description: >-
            All files of a dropped table, those that left a metadata log, those of expired
            snapshots, or those that a table does not reach.
        state: {$ref: "#/components/schemas/JobState"}
        warehouse: {$ref: "#/components/schemas/WarehouseName"}
        relation: {type: string, description: "The namespace's levels and the name, joined by dots."}
        queued-at: {type: string, format: date-time}
        due-at: {type: string, format: date-time, description: It does not run before this.}
        held-by-backup: {type: string, description: It does not run until this backup is pruned.}
        files-deleted: {type: integer, minimum: 0}
        files-spared:
          type: integer
          minimum: 0
          description: Files outside the table's own locations, or that a table still reaches.
        note: {type: string, description: "Why it was skipped, failed or is to be tried again."}

    Levels: {type: array, items: {type: string}}
    SubjectName:
      type: string
      description: >-
        A table or a view. Without it the namespace is meant. If no table or view has or had the
        name (for protection: has it), it is taken as the last level of a namespace.
    Name:
      type: object
      required: [namespace]
      properties: {namespace: {$ref: "#/components/schemas/Levels"}, name: {type: string}}
    IsFunction: {type: boolean, default: false, description: Whether the name is a function's.}
    Kind: {enum: [table, view, function, namespace]}
    DryRun: {type: boolean, default: false, description: Makes every check, and changes nothing.}
    Change:
      type: object
      required: [id, at, operation, kind]
      additionalProperties: false
      properties:
        id: {type: integer, format: int64}
        at: {type: string, format: date-time, description: The same for a whole transaction.}
        operation:
          type: string
          examples: [create, commit, update, rename, drop, purge, register, unregister, rollback,
                     undrop, rewind, expire, protect, unprotect]
        kind: {$ref: "#/components/schemas/Kind"}
        namespace: {$ref: "#/components/schemas/Levels"}
        name: {type: string}
        principal: {type: string}
        client: {type: string, description: "`X-Client-Version`, or else `User-Agent`."}
        request-id: {type: string}
        metadata-location: {type: string}
        previous-metadata-location: {type: string, description: Only if the file changed.}
        renamed-from: {$ref: "#/components/schemas/Name"}
        snapshots-added: {type: array, items: {type: integer, format: int64}}
        snapshots-removed: {type: array, items: {type: integer, format: int64}}
    Action:
      type: object
      description: A table that is both renamed and rewound has two.
      required: [action, kind, namespace]
      additionalProperties: false
      properties:
        action: {enum: [rewind, undrop, drop, rename, create]}
        kind: {$ref: "#/components/schemas/Kind"}
        namespace: {$ref: "#/components/schemas/Levels"}
        name: {type: string}
        metadata-location:
          type: string
          description: A dry run writes no file, and gives the one that the table goes back to.
        renamed-from: {$ref: "#/components/schemas/Name"}
