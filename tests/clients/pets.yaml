openapi: 3.1.0
info: { title: Pets, version: "1" }
paths:
  /pets/{name}:
    get:
      operationId: get
      summary: Get a pet
      parameters:
        - { name: name, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The pet. The trial's API breaks this schema, as real ones do.
          content:
            application/json:
              schema: { type: object, required: [age], properties: { age: { type: integer } } }
