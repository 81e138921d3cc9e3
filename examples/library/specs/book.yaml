type: object
description: A book on the shelves.
required: [id, title]
properties:
  id: { type: integer, readOnly: true }
  title: { type: string, minLength: 1 }
  state:
    description: What shape it is in.
    enum: [new, worn, lost]
