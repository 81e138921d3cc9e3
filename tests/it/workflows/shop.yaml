openapi: 3.1.0
info: {title: Demo, version: "1"}
components:
  securitySchemes:
    key: {type: apiKey, in: query, name: api_key}
paths:
  /items:
    get:
      operationId: list
      tags: [reads]
      parameters:
        - {name: q, in: query, schema: {type: string}}
        - {name: "filter[tag]", in: query, schema: {type: array, items: {type: string}}}
        - {name: owner, in: query, schema: {type: string}}
      responses: {"200": {description: ok}}
    post:
      operationId: add
      requestBody:
        content:
          application/json: {schema: {$ref: "#/paths/~1items/post/x-item"}}
          application/x-www-form-urlencoded: {schema: {$ref: "#/paths/~1items/post/x-item"}}
          application/xml: {schema: {$ref: "#/paths/~1items/post/x-item"}}
      x-item:
        type: object
        properties:
          id: {type: integer, readOnly: true}
          name: {type: string}
          count: {type: integer}
          owner: {type: string}
          admin: {type: boolean}
          parts: {type: array}
      responses:
        "201":
          description: ok
          content: {application/json: {schema: {$ref: "#/paths/~1items/post/x-item"}}}
  /items/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get: {operationId: get, tags: [reads], responses: {"200": {description: ok}}}
    delete: {operationId: remove, responses: {"204": {description: ok}}}
