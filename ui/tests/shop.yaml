openapi: 3.1.0
info: { title: Shop, version: "1" }
paths:
  /products:
    get:
      operationId: listProducts
      summary: List products
      description: "Lists `</script><b>all</b>`"
      parameters:
        - { name: page, in: query, schema: { type: integer, default: 1 } }
        - { name: per_page, in: query, schema: { type: integer } }
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: { type: array, items: { $ref: "#/components/schemas/Product" } }
    post:
      operationId: createProduct
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Product" }
      responses:
        "201": { $ref: "#/components/responses/Product" }
  /products/{product_id}:
    get:
      operationId: getProduct
      summary: Get a product
      parameters:
        - { name: product_id, in: path, required: true, schema: { type: integer } }
      responses:
        "200": { $ref: "#/components/responses/Product" }
  /products/{product_id}/reviews:
    get:
      operationId: listReviews
      parameters:
        - { name: product_id, in: path, required: true, schema: { type: integer } }
      responses:
        "204": { description: Nothing }
  /broken:
    get:
      operationId: broken
      parameters:
        - $ref: "#/components/parameters/<i>Missing"
      responses:
        "204": { description: Nothing }
components:
  responses:
    Product:
      description: A product
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Product" }
  schemas:
    Product:
      type: object
      required: [id, name, status, price, note, size]
      properties:
        price: { type: number, examples: [19.5] }
        note: { type: string, examples: ["<img src=x onerror=alert(1)>"] }
        size:
          type: object
          required: [height]
          properties:
            height: { type: integer, description: In millimetres. }
        status: { type: string, enum: [in_stock, sold_out] }
        name: { type: string, description: What buyers see., examples: [Lamp] }
        id: { type: integer, readOnly: true }
