openapi: 3.1.0
info:
  title: icekeel functions API
  version: "1"
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    What `icekeel function register` and `drop` call. It is a part of the management API, and what
    management.yaml says of all routes holds here too. catalog.yaml has the routes that list and
    load functions.
servers:
  - url: http://127.0.0.1:8181
security: [{Bearer: []}]

paths:
  /management/v1/warehouses/{warehouse}/namespaces/{namespace}/functions:
    parameters:
      - $ref: "#/components/parameters/Warehouse"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: registerFunction
      summary: Give a name to a function's metadata, of which the catalog keeps a copy
      description: >-
        It takes `create` on the namespace. Metadata that breaks Iceberg's UDF specification is 400,
        and more than `--max-function-size` is 413.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              oneOf: [{required: [metadata]}, {required: [metadata-location]}]
              properties:
                name: {type: string, minLength: 1}
                metadata: {type: object, description: As FunctionMetadata in catalog.yaml.}
                metadata-location:
                  type: string
                  description: A file for the daemon to read, wherever a table's could be registered.
                overwrite:
                  type: boolean
                  default: false
                  description: >-
                    Replaces a function of that name, which takes `manage` on it. If the UUIDs
                    differ, the old one is dropped, with its grants.
                dry-run:
                  type: boolean
                  default: false
                  description: Makes every check, and changes nothing.
      responses:
        "200": {$ref: "#/components/responses/Registered"}
        "403": {$ref: "#/components/responses/Protected"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Taken"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/warehouses/{warehouse}/namespaces/{namespace}/functions/{function}:
    parameters:
      - $ref: "#/components/parameters/Warehouse"
      - $ref: "#/components/parameters/Namespace"
      - {name: function, in: path, required: true, schema: {type: string}}
    delete:
      operationId: dropFunction
      summary: Drop a function, with all its definitions
      description: It takes `manage` on the function.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "403": {$ref: "#/components/responses/Protected"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    Bearer: {type: http, scheme: bearer, description: "See access.yaml."}

  parameters:
    Warehouse: {name: warehouse, in: path, required: true, schema: {type: string}}
    Namespace:
      name: namespace
      in: path
      required: true
      description: The levels, joined by U+001F.
      schema: {type: string}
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

  responses:
    Done:
      description: It is dropped.
      headers: &traced
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
    Registered:
      description: What was done, or would be.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [action, namespace, name, function-uuid]
            additionalProperties: false
            properties:
              action:
                enum: [create, replace, none]
                description: With `none`, the function has this metadata already.
              namespace: {type: array, minItems: 1, items: {type: string}}
              name: {type: string}
              function-uuid: {type: string, format: uuid}
    Protected:
      description: A function would be dropped from a protected namespace, or a grant is missing.
      headers: *traced
      content: &error
        application/json: {schema: {$ref: "#/components/schemas/Error"}}
    Absent:
      description: The warehouse, the namespace, the function or the file is missing.
      headers: *traced
      content: *error
    Taken:
      description: A function has that name.
      headers: *traced
      content: *error
    Busy:
      description: The daemon is overloaded.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {required: true, description: Seconds., schema: {type: integer, minimum: 1}}
      content: *error
    Failure:
      description: As in management.yaml.
      headers: *traced
      content: *error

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
