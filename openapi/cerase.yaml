openapi: 3.1.0
info:
  title: Cerase task board
  version: '2026-10'
  description: >-
    Cerase publishes no OpenAPI document. This is a subset written from the contract that its existing client follows,
    and it has not been checked against a control plane. So every field of an answer is optional, others may come, and
    `examples` are only the values known today.
servers:
  - url: http://cerase-control-plane:8000/api/internal/task-board
security:
  - bearer: []
paths:
  /tasks:
    get:
      operationId: list_tasks
      summary: List the open tasks
      parameters:
        - $ref: '#/components/parameters/AgentId'
        - { name: project, in: query, schema: { $ref: '#/components/schemas/ProjectNameOrId' } }
      responses:
        '200':
          description: The tasks that are not done
          content:
            application/json:
              schema:
                type: object
                properties: { tasks: { type: array, items: { $ref: '#/components/schemas/Task' } } }
        default: { $ref: '#/components/responses/Failure' }
    post:
      operationId: create_task
      summary: File a task. A repeat files another
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [agent_id, title]
              properties:
                agent_id: { $ref: '#/components/schemas/AgentId' }
                title: { type: string, minLength: 1, maxLength: 300 }
                project: { type: string, minLength: 1, description: 'A name, not an id; made if new. Default: General' }
                phase: { type: string, minLength: 1, description: A stage of the project }
                description: { type: string, minLength: 1, description: The detail. It cannot be read back }
                status: { $ref: '#/components/schemas/Status', description: 'Default: todo' }
      responses:
        '201':
          description: The new task
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: { type: string }
                  title: { type: string }
                  status: { $ref: '#/components/schemas/ReportedStatus' }
                  project: { type: [string, 'null'] }
                  hint: { $ref: '#/components/schemas/Hint' }
        default: { $ref: '#/components/responses/Failure' }

  /tasks/{task_id}:
    delete:
      operationId: delete_task
      summary: Delete a task for good. An older control plane lacks this route
      parameters:
        - $ref: '#/components/parameters/TaskId'
        - $ref: '#/components/parameters/AgentId'
      responses:
        '200':
          description: What was deleted
          content:
            application/json:
              schema:
                type: object
                properties:
                  deleted: { type: boolean }
                  title: { type: string }
                  project: { type: [string, 'null'] }
        default: { $ref: '#/components/responses/Failure' }

  /tasks/{task_id}/status:
    post:
      operationId: set_status
      summary: Move a task
      parameters:
        - $ref: '#/components/parameters/TaskId'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [agent_id, status]
              properties:
                agent_id: { $ref: '#/components/schemas/AgentId' }
                status: { $ref: '#/components/schemas/Status' }
      responses:
        '200':
          description: The task's new state
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: { type: string }
                  status: { $ref: '#/components/schemas/ReportedStatus' }
                  started_at: { type: [string, 'null'] }
                  completed_at: { type: [string, 'null'] }
                  hint: { $ref: '#/components/schemas/Hint' }
        default: { $ref: '#/components/responses/Failure' }

  /projects:
    get:
      operationId: list_projects
      summary: List the projects
      parameters:
        - $ref: '#/components/parameters/AgentId'
      responses:
        '200':
          description: Every project
          content:
            application/json:
              schema:
                type: object
                properties: { projects: { type: array, items: { $ref: '#/components/schemas/Project' } } }
        default: { $ref: '#/components/responses/Failure' }
    post:
      operationId: create_project
      summary: Make a project, or find the one that has this name
      requestBody: { $ref: '#/components/requestBodies/Name' }
      responses:
        '200': { $ref: '#/components/responses/Created', description: The name was in use }
        '201': { $ref: '#/components/responses/Created' }
        default: { $ref: '#/components/responses/Failure' }

  /projects/merge:
    post:
      operationId: merge_projects
      summary: Move one project's tasks and folder into another
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [agent_id, source, into]
              properties:
                agent_id: { $ref: '#/components/schemas/AgentId' }
                source: { type: string, minLength: 1, description: Name or id of the project that goes }
                into: { type: string, minLength: 1, description: Name or id of the project that stays }
      responses:
        '200':
          description: The project that stays
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: { type: string }
                  name: { type: string }
                  tasks_moved: { type: integer }
                  source_kept: { type: boolean, description: General is emptied but never removed }
                  folder: { $ref: '#/components/schemas/Folder' }
        default: { $ref: '#/components/responses/Failure' }

  /projects/{project}:
    delete:
      operationId: delete_project
      summary: Delete an empty project
      parameters:
        - $ref: '#/components/parameters/Project'
        - $ref: '#/components/parameters/AgentId'
      responses:
        '200':
          description: It is gone
          content: { application/json: { schema: { type: object, properties: { deleted: { type: boolean } } } } }
        '409': { $ref: '#/components/responses/Failure', description: It still has tasks }
        default: { $ref: '#/components/responses/Failure' }

  /projects/{project}/rename:
    post:
      operationId: rename_project
      summary: Rename a project
      parameters:
        - $ref: '#/components/parameters/Project'
      requestBody: { $ref: '#/components/requestBodies/Name' }
      responses:
        '200':
          description: The project under its new name
          content:
            application/json:
              schema: { type: object, properties: { id: { type: string }, name: { type: string } } }
        default: { $ref: '#/components/responses/Failure' }

  /projects/{project}/folder:
    post:
      operationId: project_folder
      summary: Give a project's folder, making it on first use
      parameters:
        - $ref: '#/components/parameters/Project'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [agent_id]
              properties: { agent_id: { $ref: '#/components/schemas/AgentId' } }
      responses:
        '200':
          description: The folder
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: { type: string }
                  name: { type: string }
                  folder: { $ref: '#/components/schemas/Folder' }
                  created: { type: boolean }
        default: { $ref: '#/components/responses/Failure' }

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer }

  parameters:
    AgentId: { name: agent_id, in: query, required: true, schema: { $ref: '#/components/schemas/AgentId' } }
    TaskId: { name: task_id, in: path, required: true, schema: { type: string, minLength: 1 } }
    Project: { name: project, in: path, required: true, schema: { $ref: '#/components/schemas/ProjectNameOrId' } }

  requestBodies:
    Name:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [agent_id, name]
            properties:
              agent_id: { $ref: '#/components/schemas/AgentId' }
              name: { type: string, minLength: 1 }

  responses:
    Created:
      description: The project
      content:
        application/json:
          schema:
            type: object
            properties: { id: { type: string }, name: { type: string }, created: { type: boolean } }
    Failure:
      description: A refusal or a crash
      content: { application/json: { schema: { $ref: '#/components/schemas/Failure' } } }

  schemas:
    AgentId: { type: string, minLength: 1, description: The assistant whose board this is }
    ProjectNameOrId: { type: string, minLength: 1, description: A name or an id }
    Status: { type: string, enum: [backlog, todo, doing, review, done] }
    ReportedStatus: { type: string, examples: [backlog, todo, doing, review, done] }
    Hint: { type: [string, 'null'], description: The board's advice on what to do next }
    Folder: { type: [string, 'null'], description: Relative to the workspace }

    Task:
      type: object
      properties:
        id: { type: string }
        title: { type: string }
        status: { $ref: '#/components/schemas/ReportedStatus' }
        phase: { type: [string, 'null'] }
        project: { type: [string, 'null'], description: The project's name }

    Project:
      description: It also has counts of its open tasks and of all its tasks, under keys that are not known
      type: object
      properties:
        id: { type: string }
        name: { type: string }
        folder: { $ref: '#/components/schemas/Folder' }

    Failure:
      description: The reason is in error or in message
      type: object
      properties:
        error: { type: string }
        message: { type: string }
        errors:
          description: The reasons for each rejected field
          type: object
          additionalProperties: { type: array, items: { type: string } }
        tasks: { type: integer, description: How many tasks keep a project from being deleted }
