arazzo: 1.0.1
info:
  title: Corner Shop workflows
  version: 1.0.0
sourceDescriptions:
  - { name: shop, url: shop.yaml, type: openapi }
workflows:
  - workflowId: orderByEmail
    summary: Order a product for a customer, who is added if they are new
    inputs:
      type: object
      required: [email, name, product_id, card_token]
      properties:
        email: { type: string, format: email }
        name: { type: string, description: Used only for a new customer. }
        product_id: { type: string }
        quantity: { type: integer, minimum: 1, default: 1 }
        card_token: { type: string, description: From the payment form. }
    steps:
      - stepId: find
        operationId: listCustomers
        parameters:
          - { name: email, in: query, value: $inputs.email }
        outputs:
          id: $response.body#/items/0/id
        onSuccess:
          - name: known
            type: goto
            stepId: order
            criteria:
              - condition: $response.body#/items/0 != null
      - stepId: add
        operationId: createCustomer
        requestBody:
          payload: { name: $inputs.name, email: $inputs.email }
        outputs:
          id: $response.body#/id
      - stepId: order
        operationId: createOrder
        requestBody:
          payload:
            customer_id: $steps.find.outputs.id
            lines:
              - { product_id: $inputs.product_id, quantity: $inputs.quantity }
            payment: { method: card, token: $inputs.card_token }
          # The second step has an id only if it ran.
          replacements:
            - { target: /customer_id, value: $steps.add.outputs.id }
        successCriteria:
          - condition: $statusCode == 201
        outputs:
          id: $response.body#/id
          customer: $response.body#/customer_id
    outputs:
      order_id: $steps.order.outputs.id
      customer_id: $steps.order.outputs.customer
