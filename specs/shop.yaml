openapi: 3.1.0
info:
  title: Corner Shop
  version: 2.3.0
  description: Sell products, take orders and refund them.
servers:
  - url: https://api.shop.example/v2
security:
  - apiKey: []
tags:
  - { name: customers, description: The people who place orders. }
  - { name: catalog, description: Products and the categories that they are in. }
  - { name: orders, description: Orders and their refunds. }
paths:
  /customers:
    get:
      operationId: listCustomers
      tags: [customers]
      summary: List customers
      description: Newest first.
      parameters:
        - { name: email, in: query, description: Only the customer with this address., schema: { type: string, format: email } }
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page of customers.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Customer" } }
                  next_cursor: { type: [string, "null"] }
    post:
      operationId: createCustomer
      tags: [customers]
      summary: Create a customer
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Customer" }
            example: { name: Example Bakery, email: orders@bakery.example }
      responses:
        "201": { $ref: "#/components/responses/Customer" }
        "409": { description: The address is already in use. }
  /customers/{customer_id}:
    parameters:
      - { name: customer_id, in: path, required: true, schema: { type: string } }
    get:
      operationId: getCustomer
      tags: [customers]
      summary: Get a customer
      responses:
        "200": { $ref: "#/components/responses/Customer" }
        "404": { $ref: "#/components/responses/NotFound" }
    patch:
      operationId: updateCustomer
      tags: [customers]
      summary: Change a customer
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema:
              type: object
              properties:
                name: { type: string, minLength: 1 }
                phone: { type: [string, "null"], description: Null removes the number. }
      responses:
        "200": { $ref: "#/components/responses/Customer" }
        "404": { $ref: "#/components/responses/NotFound" }
    delete:
      operationId: deleteCustomer
      tags: [customers]
      summary: Delete a customer
      description: Their orders are kept, without a name.
      responses:
        "204": { description: The customer is gone. }
        "404": { $ref: "#/components/responses/NotFound" }
  /categories:
    post:
      operationId: createCategory
      tags: [catalog]
      summary: Create a category, with any categories inside it
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Category" }
      responses:
        "201":
          description: The category.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Category" }
  /products:
    get:
      operationId: listProducts
      tags: [catalog]
      summary: List products
      security: [{}, { apiKey: [] }]
      parameters:
        - { name: "filter[label]", in: query, explode: false, schema: { type: array, items: { type: string } } }
        - { name: page, in: query, schema: { type: integer, minimum: 1, default: 1 } }
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page of products.
          headers:
            Link: { schema: { type: string } }
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Product" } }
    post:
      operationId: createProduct
      tags: [catalog]
      summary: Create a product
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Product" }
      responses:
        "201": { $ref: "#/components/responses/Product" }
  /products/{product_id}:
    parameters:
      - $ref: "#/components/parameters/ProductId"
    get:
      operationId: getProduct
      tags: [catalog]
      summary: Get a product
      responses:
        "200": { $ref: "#/components/responses/Product" }
        "404": { $ref: "#/components/responses/NotFound" }
    delete:
      operationId: deleteProduct
      tags: [catalog]
      summary: Delete a product
      responses:
        "204": { description: The product is gone. }
        "404": { $ref: "#/components/responses/NotFound" }
  /products/{product_id}/photo:
    put:
      operationId: uploadProductPhoto
      tags: [catalog]
      summary: Upload a product's photo
      parameters:
        - $ref: "#/components/parameters/ProductId"
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: { type: string, contentMediaType: image/png, description: A PNG of at most 5 MB. }
                caption: { type: string, maxLength: 120 }
      responses:
        "204": { description: The photo is stored. }
        "413": { description: The photo is too large. }
  /orders:
    get:
      operationId: listOrders
      tags: [orders]
      summary: List orders
      parameters:
        - { name: customer_id, in: query, schema: { type: string } }
        - { name: status, in: query, schema: { $ref: "#/components/schemas/OrderStatus" } }
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page of orders.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Order" } }
                  next_cursor: { type: [string, "null"] }
    post:
      operationId: createOrder
      tags: [orders]
      summary: Place an order
      description: The payment is taken at once.
      parameters:
        - { name: Idempotency-Key, in: header, description: Makes a repeat of this call harmless., schema: { type: string, format: uuid } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewOrder" }
      responses:
        "201": { $ref: "#/components/responses/Order" }
        "402": { description: The payment was declined. }
  /orders/{order_id}:
    get:
      operationId: getOrder
      tags: [orders]
      summary: Get an order
      parameters:
        - $ref: "#/components/parameters/OrderId"
      responses:
        "200": { $ref: "#/components/responses/Order" }
        "404": { $ref: "#/components/responses/NotFound" }
  /orders/{order_id}/refunds:
    post:
      operationId: createRefund
      tags: [orders]
      summary: Refund an order, or a part of it
      parameters:
        - $ref: "#/components/parameters/OrderId"
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              properties:
                cents: { type: integer, minimum: 1, description: How much to give back. All of it if absent. }
                reason: { type: string, enum: [damaged, late, unwanted] }
      responses:
        "201":
          description: The refund.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: { type: string }
                  cents: { type: integer }
components:
  securitySchemes:
    apiKey: { type: apiKey, in: header, name: X-Api-Key }
  parameters:
    Cursor: { name: cursor, in: query, description: The `next_cursor` of the page before., schema: { type: string } }
    Limit: { name: limit, in: query, description: How many to give., schema: { type: integer, minimum: 1, maximum: 100, default: 20 } }
    ProductId: { name: product_id, in: path, required: true, schema: { type: string } }
    OrderId: { name: order_id, in: path, required: true, schema: { type: string } }
  responses:
    NotFound: { description: Nothing has this id. }
    Customer:
      description: The customer.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Customer" }
    Product:
      description: The product.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Product" }
    Order:
      description: The order.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Order" }
  schemas:
    Record:
      type: object
      required: [id]
      properties:
        id: { type: string, readOnly: true }
        created_at: { type: string, format: date-time, readOnly: true }
    Customer:
      allOf:
        - $ref: "#/components/schemas/Record"
        - required: [name, email]
          properties:
            name: { type: string, minLength: 1 }
            email: { type: string, format: email }
            phone: { type: [string, "null"] }
    Category:
      allOf:
        - $ref: "#/components/schemas/Record"
        - required: [name]
          properties:
            name: { type: string }
            children: { type: array, description: The categories inside this one., items: { $ref: "#/components/schemas/Category" } }
    Product:
      allOf:
        - $ref: "#/components/schemas/Record"
        - required: [name, sku, cents]
          properties:
            name: { type: string, examples: [Rye loaf] }
            sku: { type: string, pattern: "^[A-Z]{3}-\\d{4}$", description: The shop's own code for the product. }
            cents: { type: integer, minimum: 0, description: The price., examples: [450] }
            category_id: { type: string }
            labels: { type: array, items: { type: string }, uniqueItems: true }
    OrderStatus: { type: string, enum: [paid, shipped, refunded] }
    NewOrder:
      type: object
      required: [customer_id, lines, payment]
      properties:
        customer_id: { type: string }
        lines:
          type: array
          minItems: 1
          items:
            type: object
            required: [product_id]
            properties:
              product_id: { type: string }
              quantity: { type: integer, minimum: 1, default: 1 }
        payment: { $ref: "#/components/schemas/Payment" }
    Order:
      allOf:
        - $ref: "#/components/schemas/Record"
        - $ref: "#/components/schemas/NewOrder"
        - properties:
            status: { $ref: "#/components/schemas/OrderStatus" }
    Payment:
      description: How the order is paid for.
      oneOf:
        - $ref: "#/components/schemas/Card"
        - $ref: "#/components/schemas/Transfer"
      discriminator:
        propertyName: method
    Card:
      type: object
      required: [method, token]
      properties:
        method: { const: card }
        token: { type: string, description: From the payment form. }
    Transfer:
      type: object
      required: [method, iban]
      properties:
        method: { const: transfer }
        iban: { type: string, minLength: 15, maxLength: 34 }
