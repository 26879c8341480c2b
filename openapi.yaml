openapi: 3.1.0
info:
  title: lagcast
  description: |-
    Time-series forecasting with back-propagation networks.

    Options come from the query string and from the fields of a JSON body, merged. In a query, a list is `lags=1,2,24` and a nested option is `trainer.algorithm=lm`. An unknown option is an error. A key is needed only if the server was started with one.
  license:
    name: MIT
    identifier: MIT
  version: 0.1.0
paths:
  /healthz:
    get:
      tags:
      - Operations
      summary: Check that the process answers
      operationId: check_health
      responses:
        '200':
          description: It does
          content:
            text/plain:
              schema:
                type: string
        '403':
          $ref: '#/components/responses/Forbidden'
  /metrics:
    get:
      tags:
      - Operations
      summary: Read the server's own metrics
      operationId: get_metrics
      responses:
        '200':
          description: For Prometheus to scrape, as `application/openmetrics-text`
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /prometheus/api/v1/label/{name}/values:
    get:
      tags:
      - Prometheus
      summary: List the values of one label
      operationId: list_label_values
      parameters:
      - $ref: '#/components/parameters/PathName'
      - name: match[]
        in: query
        description: Selectors
        required: false
        schema:
          type: array
          items:
            type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Prometheus
      summary: List the values of one label
      operationId: list_label_values_by_post
      parameters:
      - $ref: '#/components/parameters/PathName'
      - name: match[]
        in: query
        description: Selectors
        required: false
        schema:
          type: array
          items:
            type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /prometheus/api/v1/labels:
    get:
      tags:
      - Prometheus
      summary: List the names of labels
      operationId: list_labels
      parameters:
      - name: match[]
        in: query
        description: Selectors
        required: false
        schema:
          type: array
          items:
            type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Prometheus
      summary: List the names of labels
      operationId: list_labels_by_post
      parameters:
      - name: match[]
        in: query
        description: Selectors
        required: false
        schema:
          type: array
          items:
            type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /prometheus/api/v1/metadata:
    get:
      tags:
      - Prometheus
      summary: Describe the metrics
      operationId: get_metadata
      parameters:
      - name: metric
        in: query
        description: Only this one
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Prometheus
      summary: Describe the metrics
      operationId: get_metadata_by_post
      parameters:
      - name: metric
        in: query
        description: Only this one
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /prometheus/api/v1/query:
    get:
      tags:
      - Prometheus
      summary: Evaluate a selector at one time
      description: Here and on the other Prometheus routes, a POST may send the parameters as a form.
      operationId: query_instant
      parameters:
      - name: query
        in: query
        required: true
        schema:
          type: string
        example: sales:predicted
      - name: time
        in: query
        description: Epoch seconds or RFC 3339; now by default
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Prometheus
      summary: Evaluate a selector at one time
      description: Here and on the other Prometheus routes, a POST may send the parameters as a form.
      operationId: query_instant_by_post
      parameters:
      - name: query
        in: query
        required: true
        schema:
          type: string
        example: sales:predicted
      - name: time
        in: query
        description: Epoch seconds or RFC 3339; now by default
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /prometheus/api/v1/query_range:
    get:
      tags:
      - Prometheus
      summary: Evaluate a selector over a range, which may reach into the future
      operationId: query_range
      parameters:
      - name: query
        in: query
        required: true
        schema:
          type: string
        example: sales:predicted
      - name: start
        in: query
        description: Epoch seconds or RFC 3339
        required: true
        schema:
          type: string
      - name: end
        in: query
        description: Epoch seconds or RFC 3339
        required: true
        schema:
          type: string
      - name: step
        in: query
        description: Seconds, or a duration such as `5m`
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Prometheus
      summary: Evaluate a selector over a range, which may reach into the future
      operationId: query_range_by_post
      parameters:
      - name: query
        in: query
        required: true
        schema:
          type: string
        example: sales:predicted
      - name: start
        in: query
        description: Epoch seconds or RFC 3339
        required: true
        schema:
          type: string
      - name: end
        in: query
        description: Epoch seconds or RFC 3339
        required: true
        schema:
          type: string
      - name: step
        in: query
        description: Seconds, or a duration such as `5m`
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /prometheus/api/v1/rules:
    get:
      tags:
      - Prometheus
      summary: List no rules
      description: Grafana's Alerting page asks every Prometheus data source for its rules.
      operationId: list_rules
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Prometheus
      summary: List no rules
      description: Grafana's Alerting page asks every Prometheus data source for its rules.
      operationId: list_rules_by_post
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /prometheus/api/v1/series:
    get:
      tags:
      - Prometheus
      summary: List the series that selectors match
      operationId: list_matching_series
      parameters:
      - name: match[]
        in: query
        description: Selectors
        required: true
        schema:
          type: array
          items:
            type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Prometheus
      summary: List the series that selectors match
      operationId: list_matching_series_by_post
      parameters:
      - name: match[]
        in: query
        description: Selectors
        required: true
        schema:
          type: array
          items:
            type: string
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /prometheus/api/v1/status/buildinfo:
    get:
      tags:
      - Prometheus
      summary: Give the server's version
      operationId: get_build_info
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Prometheus
      summary: Give the server's version
      operationId: get_build_info_by_post
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusSuccess'
        '400':
          description: A bad parameter, or PromQL that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The result could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '422':
          description: The result is too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /prometheus/federate:
    get:
      tags:
      - Prometheus
      summary: Give each metric's current value, for Prometheus to scrape
      operationId: scrape_metrics
      parameters:
      - name: match[]
        in: query
        description: Selectors; without any, every metric is given
        required: false
        schema:
          type: array
          items:
            type: string
      responses:
        '200':
          description: Prometheus's text format
          content:
            text/plain:
              schema:
                type: string
        '400':
          description: A selector that is not understood
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '413':
          description: The page could not fit in the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '429':
          description: Other work fills the server's memory
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '503':
          description: The database is out of reach
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrometheusError'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /readyz:
    get:
      tags:
      - Operations
      summary: Check that the database answers too
      operationId: check_readiness
      responses:
        '200':
          description: It does
          content:
            text/plain:
              schema:
                type: string
        '403':
          $ref: '#/components/responses/Forbidden'
        '503':
          $ref: '#/components/responses/Unavailable'
  /v1/forecast:
    post:
      tags:
      - Forecasts
      summary: Forecast a series in one call
      description: |-
        Reads the series, trains a model and forecasts. Nothing is stored. With `report`, the reply is that of a model's
        `backtest` or `keys` instead.
      operationId: forecast_once
      responses:
        '200':
          description: The forecast
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/OneCallReply'
                - type: array
                  items:
                    $ref: '#/components/schemas/ForecastRow'
            text/csv:
              schema:
                type: string
            image/svg+xml:
              schema:
                type: string
            text/plain:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
            application/vnd.apache.parquet: {}
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/FileOptions.entry'
      - $ref: '#/components/parameters/FileOptions.sheet'
      - $ref: '#/components/parameters/FileOptions.json_path'
      - $ref: '#/components/parameters/FileOptions.separator'
      - $ref: '#/components/parameters/FileOptions.decimal'
      - $ref: '#/components/parameters/FileOptions.encoding'
      - $ref: '#/components/parameters/FileOptions.header_row'
      - $ref: '#/components/parameters/SeriesOptions.covariates'
      - $ref: '#/components/parameters/SeriesOptions.past_covariates'
      - $ref: '#/components/parameters/SeriesOptions.categorical'
      - $ref: '#/components/parameters/SeriesOptions.gaps'
      - $ref: '#/components/parameters/SeriesOptions.keep'
      - $ref: '#/components/parameters/RowOptions.time'
      - $ref: '#/components/parameters/RowOptions.value'
      - $ref: '#/components/parameters/RowOptions.by'
      - $ref: '#/components/parameters/RowOptions.layout'
      - $ref: '#/components/parameters/RowOptions.start'
      - $ref: '#/components/parameters/RowOptions.frequency'
      - $ref: '#/components/parameters/RowOptions.timezone'
      - $ref: '#/components/parameters/RowOptions.date_format'
      - $ref: '#/components/parameters/RowOptions.duplicates'
      - $ref: '#/components/parameters/MissingOptions.missing'
      - $ref: '#/components/parameters/CallOptions.name'
      - $ref: '#/components/parameters/CallOptions.report'
      - $ref: '#/components/parameters/ModelOptions.horizon'
      - $ref: '#/components/parameters/ModelOptions.lags'
      - $ref: '#/components/parameters/ModelOptions.seasonality'
      - $ref: '#/components/parameters/ModelOptions.holidays'
      - $ref: '#/components/parameters/ModelOptions.exclude'
      - $ref: '#/components/parameters/ModelOptions.floor'
      - $ref: '#/components/parameters/ModelOptions.cap'
      - $ref: '#/components/parameters/ModelOptions.grid'
      - $ref: '#/components/parameters/ThresholdOptions.threshold'
      - $ref: '#/components/parameters/ThresholdOptions.crossing'
      - $ref: '#/components/parameters/BacktestOptions.backtest.horizon'
      - $ref: '#/components/parameters/BacktestOptions.backtest.windows'
      - $ref: '#/components/parameters/BacktestOptions.backtest.step'
      - $ref: '#/components/parameters/BacktestOptions.backtest.refit'
      - $ref: '#/components/parameters/NetworkOptions.hidden'
      - $ref: '#/components/parameters/NetworkOptions.activation'
      - $ref: '#/components/parameters/NetworkOptions.output_activation'
      - $ref: '#/components/parameters/NetworkOptions.steepness'
      - $ref: '#/components/parameters/NetworkOptions.repeats'
      - $ref: '#/components/parameters/NetworkOptions.seed'
      - $ref: '#/components/parameters/NetworkOptions.check_gradient'
      - $ref: '#/components/parameters/TrainerOptions.trainer.algorithm'
      - $ref: '#/components/parameters/TrainerOptions.trainer.epochs'
      - $ref: '#/components/parameters/TrainerOptions.trainer.goal'
      - $ref: '#/components/parameters/TrainerOptions.trainer.patience'
      - $ref: '#/components/parameters/TrainerOptions.trainer.validation'
      - $ref: '#/components/parameters/TrainerOptions.trainer.decay'
      - $ref: '#/components/parameters/TrainerOptions.trainer.learning_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.momentum'
      - $ref: '#/components/parameters/TrainerOptions.trainer.batch_size'
      - $ref: '#/components/parameters/TrainerOptions.trainer.damping'
      - $ref: '#/components/parameters/TrainerOptions.trainer.schedule'
      - $ref: '#/components/parameters/TrainerOptions.trainer.population'
      - $ref: '#/components/parameters/TrainerOptions.trainer.crossover_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.mutation_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.stall_window'
      - $ref: '#/components/parameters/TrainerOptions.trainer.rounds'
      - $ref: '#/components/parameters/TrainerOptions.trainer.backprop'
      - $ref: '#/components/parameters/TrainerOptions.trainer.backprop_epochs'
      - $ref: '#/components/parameters/ForecastOptions.level'
      - $ref: '#/components/parameters/ForecastOptions.quantiles'
      - $ref: '#/components/parameters/ForecastOptions.origin'
      - $ref: '#/components/parameters/ForecastOptions.point'
      - $ref: '#/components/parameters/ForecastOptions.explain'
      - $ref: '#/components/parameters/SumOptions.group'
      - $ref: '#/components/parameters/SumOptions.per'
      - $ref: '#/components/parameters/SumOptions.aggregate'
      - $ref: '#/components/parameters/KeyOptions.key'
      - $ref: '#/components/parameters/ForecastViewOptions.history'
      - $ref: '#/components/parameters/ViewOptions.from'
      - $ref: '#/components/parameters/ViewOptions.to'
      - $ref: '#/components/parameters/FormatOptions.format'
      - $ref: '#/components/parameters/KeyListOptions.limit'
      - $ref: '#/components/parameters/KeyListOptions.after'
      - $ref: '#/components/parameters/KeyChoice.sort'
      - $ref: '#/components/parameters/KeyChoice.search'
      - $ref: '#/components/parameters/KeyChoice.flag'
      requestBody:
        description: A JSON object, a bare array of the values or rows, or a file such as CSV, a workbook or Parquet, compressed or not. The format is told from the bytes.
        required: true
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  values:
                    type: array
                    items:
                      type:
                      - number
                      - string
                      - 'null'
                    description: Null is missing
                  rows:
                    type: array
                    items:
                      $ref: '#/components/schemas/Row'
                    description: Rows, under any column names
              - $ref: '#/components/schemas/SeriesOptions'
              - $ref: '#/components/schemas/RowOptions'
              - $ref: '#/components/schemas/MissingOptions'
              - $ref: '#/components/schemas/CallOptions'
              - $ref: '#/components/schemas/ModelOptions'
              - $ref: '#/components/schemas/ThresholdOptions'
              - $ref: '#/components/schemas/BacktestOptions'
              - $ref: '#/components/schemas/NetworkOptions'
              - $ref: '#/components/schemas/TrainerOptions'
              - $ref: '#/components/schemas/ForecastOptions'
              - $ref: '#/components/schemas/SumOptions'
              - $ref: '#/components/schemas/KeyOptions'
              - $ref: '#/components/schemas/ForecastViewOptions'
              - $ref: '#/components/schemas/ViewOptions'
              - $ref: '#/components/schemas/FormatOptions'
              - $ref: '#/components/schemas/KeyListOptions'
              - $ref: '#/components/schemas/KeyChoice'
            example:
              values:
              - 12
              - 15
              - 14
              - 18
              - 17
              - 21
              - 20
              - 24
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/holidays:
    get:
      tags:
      - Models
      summary: List the countries that `holidays` takes
      operationId: list_holiday_countries
      responses:
        '200':
          description: All of them
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HolidayCountries'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /v1/models:
    get:
      tags:
      - Models
      summary: List models
      operationId: list_models
      responses:
        '200':
          description: A page, by name
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelList'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PageOptions.limit'
      - $ref: '#/components/parameters/PageOptions.after'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Models
      summary: Train a model in the background
      description: Only `series` is required. With none of `lags`, `hidden`, `activation` and `trainer`, the model is the automatic one.
      operationId: create_model
      responses:
        '201':
          description: 'It ended within `Prefer: wait`; `status` says how'
          headers:
            Location:
              description: What to poll
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        '202':
          description: Queued
          headers:
            Location:
              description: What to poll
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/Prefer'
      - $ref: '#/components/parameters/IdempotencyKey'
      - $ref: '#/components/parameters/SourceOptions.series'
      - $ref: '#/components/parameters/NameOptions.name'
      - $ref: '#/components/parameters/TrainingOptions.retrain'
      - $ref: '#/components/parameters/ModelOptions.horizon'
      - $ref: '#/components/parameters/ModelOptions.lags'
      - $ref: '#/components/parameters/ModelOptions.seasonality'
      - $ref: '#/components/parameters/ModelOptions.holidays'
      - $ref: '#/components/parameters/ModelOptions.exclude'
      - $ref: '#/components/parameters/ModelOptions.floor'
      - $ref: '#/components/parameters/ModelOptions.cap'
      - $ref: '#/components/parameters/ModelOptions.grid'
      - $ref: '#/components/parameters/ThresholdOptions.threshold'
      - $ref: '#/components/parameters/ThresholdOptions.crossing'
      - $ref: '#/components/parameters/BacktestOptions.backtest.horizon'
      - $ref: '#/components/parameters/BacktestOptions.backtest.windows'
      - $ref: '#/components/parameters/BacktestOptions.backtest.step'
      - $ref: '#/components/parameters/BacktestOptions.backtest.refit'
      - $ref: '#/components/parameters/NetworkOptions.hidden'
      - $ref: '#/components/parameters/NetworkOptions.activation'
      - $ref: '#/components/parameters/NetworkOptions.output_activation'
      - $ref: '#/components/parameters/NetworkOptions.steepness'
      - $ref: '#/components/parameters/NetworkOptions.repeats'
      - $ref: '#/components/parameters/NetworkOptions.seed'
      - $ref: '#/components/parameters/NetworkOptions.check_gradient'
      - $ref: '#/components/parameters/TrainerOptions.trainer.algorithm'
      - $ref: '#/components/parameters/TrainerOptions.trainer.epochs'
      - $ref: '#/components/parameters/TrainerOptions.trainer.goal'
      - $ref: '#/components/parameters/TrainerOptions.trainer.patience'
      - $ref: '#/components/parameters/TrainerOptions.trainer.validation'
      - $ref: '#/components/parameters/TrainerOptions.trainer.decay'
      - $ref: '#/components/parameters/TrainerOptions.trainer.learning_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.momentum'
      - $ref: '#/components/parameters/TrainerOptions.trainer.batch_size'
      - $ref: '#/components/parameters/TrainerOptions.trainer.damping'
      - $ref: '#/components/parameters/TrainerOptions.trainer.schedule'
      - $ref: '#/components/parameters/TrainerOptions.trainer.population'
      - $ref: '#/components/parameters/TrainerOptions.trainer.crossover_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.mutation_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.stall_window'
      - $ref: '#/components/parameters/TrainerOptions.trainer.rounds'
      - $ref: '#/components/parameters/TrainerOptions.trainer.backprop'
      - $ref: '#/components/parameters/TrainerOptions.trainer.backprop_epochs'
      - $ref: '#/components/parameters/AlertOptions.alert.sensitivity'
      - $ref: '#/components/parameters/AlertOptions.alert.direction'
      - $ref: '#/components/parameters/AlertOptions.alert.min_change'
      - $ref: '#/components/parameters/AlertOptions.alert.for'
      requestBody:
        required: false
        content:
          application/json:
            schema:
              allOf:
              - $ref: '#/components/schemas/SourceOptions'
              - $ref: '#/components/schemas/NameOptions'
              - $ref: '#/components/schemas/TrainingOptions'
              - $ref: '#/components/schemas/ModelOptions'
              - $ref: '#/components/schemas/ThresholdOptions'
              - $ref: '#/components/schemas/BacktestOptions'
              - $ref: '#/components/schemas/NetworkOptions'
              - $ref: '#/components/schemas/TrainerOptions'
              - $ref: '#/components/schemas/AlertOptions'
            example:
              series: sales
              lags: 2
              horizon: 20
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/models/{name}:
    get:
      tags:
      - Models
      summary: Poll a model
      operationId: get_model
      responses:
        '200':
          description: Its latest training, and the version that serves
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/Prefer'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    delete:
      tags:
      - Models
      summary: Delete a model
      operationId: delete_model
      responses:
        '204':
          description: Deleted
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/models/{name}/anomalies:
    get:
      tags:
      - Forecasts
      summary: List the points that fell outside the band forecast for them
      operationId: get_anomalies
      responses:
        '200':
          description: The anomalies
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/AnomaliesReply'
                - type: array
                  items:
                    $ref: '#/components/schemas/ForecastRow'
            text/csv:
              schema:
                type: string
            image/svg+xml:
              schema:
                type: string
            text/plain:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
            application/vnd.apache.parquet: {}
        '304':
          description: Unchanged since the ETag in If-None-Match
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/AnomalyOptions.level'
      - $ref: '#/components/parameters/AnomalyOptions.last'
      - $ref: '#/components/parameters/KeyOptions.key'
      - $ref: '#/components/parameters/ViewOptions.from'
      - $ref: '#/components/parameters/ViewOptions.to'
      - $ref: '#/components/parameters/FormatOptions.format'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /v1/models/{name}/backtest:
    get:
      tags:
      - Forecasts
      summary: Compare the model with simple methods on windows that it had not seen
      operationId: get_backtest
      responses:
        '200':
          description: Errors of the model and of the baselines, and the rows behind them
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/BacktestReply'
                - type: array
                  items:
                    $ref: '#/components/schemas/ForecastRow'
            text/csv:
              schema:
                type: string
            image/svg+xml:
              schema:
                type: string
            text/plain:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
            application/vnd.apache.parquet: {}
        '304':
          description: Unchanged since the ETag in If-None-Match
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/KeyOptions.key'
      - $ref: '#/components/parameters/ViewOptions.from'
      - $ref: '#/components/parameters/ViewOptions.to'
      - $ref: '#/components/parameters/FormatOptions.format'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /v1/models/{name}/cancel:
    post:
      tags:
      - Models
      summary: Cancel a model's training
      operationId: cancel_model
      responses:
        '200':
          description: Canceled, unless it had ended
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/models/{name}/forecast:
    get:
      tags:
      - Forecasts
      summary: Forecast from the series' latest points
      description: Needs no retraining. The address is stable, and asking again computes nothing until the series or the model changes.
      operationId: get_forecast
      responses:
        '200':
          description: The forecast
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ForecastReply'
                - type: array
                  items:
                    $ref: '#/components/schemas/ForecastRow'
            text/csv:
              schema:
                type: string
            image/svg+xml:
              schema:
                type: string
            text/plain:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
            application/vnd.apache.parquet: {}
        '304':
          description: Unchanged since the ETag in If-None-Match
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/ForecastOptions.horizon'
      - $ref: '#/components/parameters/ForecastOptions.level'
      - $ref: '#/components/parameters/ForecastOptions.quantiles'
      - $ref: '#/components/parameters/ForecastOptions.origin'
      - $ref: '#/components/parameters/ForecastOptions.point'
      - $ref: '#/components/parameters/ForecastOptions.explain'
      - $ref: '#/components/parameters/SumOptions.group'
      - $ref: '#/components/parameters/SumOptions.per'
      - $ref: '#/components/parameters/SumOptions.aggregate'
      - $ref: '#/components/parameters/ThresholdOptions.threshold'
      - $ref: '#/components/parameters/ThresholdOptions.crossing'
      - $ref: '#/components/parameters/KeyOptions.key'
      - $ref: '#/components/parameters/ForecastViewOptions.history'
      - $ref: '#/components/parameters/ViewOptions.from'
      - $ref: '#/components/parameters/ViewOptions.to'
      - $ref: '#/components/parameters/FormatOptions.format'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Forecasts
      summary: Forecast a scenario
      description: The same forecast, with the covariates' future given as `future` rows or as a file.
      operationId: forecast_scenario
      responses:
        '200':
          description: The forecast
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ForecastReply'
                - type: array
                  items:
                    $ref: '#/components/schemas/ForecastRow'
            text/csv:
              schema:
                type: string
            image/svg+xml:
              schema:
                type: string
            text/plain:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
            application/vnd.apache.parquet: {}
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/ForecastOptions.horizon'
      - $ref: '#/components/parameters/ForecastOptions.level'
      - $ref: '#/components/parameters/ForecastOptions.quantiles'
      - $ref: '#/components/parameters/ForecastOptions.origin'
      - $ref: '#/components/parameters/ForecastOptions.point'
      - $ref: '#/components/parameters/ForecastOptions.explain'
      - $ref: '#/components/parameters/SumOptions.group'
      - $ref: '#/components/parameters/SumOptions.per'
      - $ref: '#/components/parameters/SumOptions.aggregate'
      - $ref: '#/components/parameters/ThresholdOptions.threshold'
      - $ref: '#/components/parameters/ThresholdOptions.crossing'
      - $ref: '#/components/parameters/KeyOptions.key'
      - $ref: '#/components/parameters/ForecastViewOptions.history'
      - $ref: '#/components/parameters/ViewOptions.from'
      - $ref: '#/components/parameters/ViewOptions.to'
      - $ref: '#/components/parameters/FormatOptions.format'
      - $ref: '#/components/parameters/RowOptions.time'
      - $ref: '#/components/parameters/RowOptions.value'
      - $ref: '#/components/parameters/RowOptions.by'
      - $ref: '#/components/parameters/RowOptions.layout'
      - $ref: '#/components/parameters/RowOptions.start'
      - $ref: '#/components/parameters/RowOptions.frequency'
      - $ref: '#/components/parameters/RowOptions.timezone'
      - $ref: '#/components/parameters/RowOptions.date_format'
      - $ref: '#/components/parameters/RowOptions.duplicates'
      - $ref: '#/components/parameters/MissingOptions.missing'
      - $ref: '#/components/parameters/FileOptions.entry'
      - $ref: '#/components/parameters/FileOptions.sheet'
      - $ref: '#/components/parameters/FileOptions.json_path'
      - $ref: '#/components/parameters/FileOptions.separator'
      - $ref: '#/components/parameters/FileOptions.decimal'
      - $ref: '#/components/parameters/FileOptions.encoding'
      - $ref: '#/components/parameters/FileOptions.header_row'
      requestBody:
        description: A JSON object, a bare array of the values or rows, or a file such as CSV, a workbook or Parquet, compressed or not. The format is told from the bytes.
        required: false
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  future:
                    type: array
                    items:
                      $ref: '#/components/schemas/Row'
                    description: Rows, under any column names
              - $ref: '#/components/schemas/ForecastOptions'
              - $ref: '#/components/schemas/SumOptions'
              - $ref: '#/components/schemas/ThresholdOptions'
              - $ref: '#/components/schemas/KeyOptions'
              - $ref: '#/components/schemas/ForecastViewOptions'
              - $ref: '#/components/schemas/ViewOptions'
              - $ref: '#/components/schemas/FormatOptions'
              - $ref: '#/components/schemas/RowOptions'
              - $ref: '#/components/schemas/MissingOptions'
            example:
              horizon: 1
              future:
              - promo: 1
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /v1/models/{name}/incidents:
    get:
      tags:
      - Forecasts
      summary: List the stretches in which the series was in trouble
      description: Each opened where it would have opened live, however its points were sent and whenever the model was trained.
      operationId: list_incidents
      responses:
        '200':
          description: The incidents
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/IncidentList'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/IncidentQuery.open'
      - $ref: '#/components/parameters/IncidentQuery.limit'
      - $ref: '#/components/parameters/KeyOptions.key'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /v1/models/{name}/keys:
    get:
      tags:
      - Forecasts
      summary: List a model's keys, to find those that deserve a look
      operationId: get_keys
      responses:
        '200':
          description: Each key's forecast total, its errors in the backtest, and its flags
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/KeysReply'
                - type: array
                  items:
                    $ref: '#/components/schemas/KeyListing'
            text/csv:
              schema:
                type: string
            text/plain:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
            application/vnd.apache.parquet: {}
        '304':
          description: Unchanged since the ETag in If-None-Match
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/KeyListOptions.limit'
      - $ref: '#/components/parameters/KeyListOptions.after'
      - $ref: '#/components/parameters/KeyChoice.sort'
      - $ref: '#/components/parameters/KeyChoice.search'
      - $ref: '#/components/parameters/KeyChoice.flag'
      - $ref: '#/components/parameters/FormatOptions.format'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /v1/models/{name}/scorecard:
    get:
      tags:
      - Forecasts
      summary: Compare what a training forecast with what then happened
      description: Each training keeps its forecast as it was served, and the last 12 stay.
      operationId: get_scorecard
      responses:
        '200':
          description: Errors of that forecast and of the baselines, and the rows behind them
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ScorecardReply'
                - type: array
                  items:
                    $ref: '#/components/schemas/ForecastRow'
            text/csv:
              schema:
                type: string
            image/svg+xml:
              schema:
                type: string
            text/plain:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
            application/vnd.apache.parquet: {}
        '304':
          description: Unchanged since the ETag in If-None-Match
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/ScorecardQuery.version'
      - $ref: '#/components/parameters/KeyOptions.key'
      - $ref: '#/components/parameters/ViewOptions.from'
      - $ref: '#/components/parameters/ViewOptions.to'
      - $ref: '#/components/parameters/FormatOptions.format'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /v1/models/{name}/train:
    post:
      tags:
      - Models
      summary: Train a model again
      description: Options that are given replace the last training's. The last good version serves throughout.
      operationId: train_model
      responses:
        '201':
          description: 'It ended within `Prefer: wait`; `status` says how'
          headers:
            Location:
              description: What to poll
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        '202':
          description: Queued
          headers:
            Location:
              description: What to poll
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/Prefer'
      - $ref: '#/components/parameters/IdempotencyKey'
      - $ref: '#/components/parameters/ResetOptions.reset'
      - $ref: '#/components/parameters/TrainingOptions.retrain'
      - $ref: '#/components/parameters/ModelOptions.horizon'
      - $ref: '#/components/parameters/ModelOptions.lags'
      - $ref: '#/components/parameters/ModelOptions.seasonality'
      - $ref: '#/components/parameters/ModelOptions.holidays'
      - $ref: '#/components/parameters/ModelOptions.exclude'
      - $ref: '#/components/parameters/ModelOptions.floor'
      - $ref: '#/components/parameters/ModelOptions.cap'
      - $ref: '#/components/parameters/ModelOptions.grid'
      - $ref: '#/components/parameters/ThresholdOptions.threshold'
      - $ref: '#/components/parameters/ThresholdOptions.crossing'
      - $ref: '#/components/parameters/BacktestOptions.backtest.horizon'
      - $ref: '#/components/parameters/BacktestOptions.backtest.windows'
      - $ref: '#/components/parameters/BacktestOptions.backtest.step'
      - $ref: '#/components/parameters/BacktestOptions.backtest.refit'
      - $ref: '#/components/parameters/NetworkOptions.hidden'
      - $ref: '#/components/parameters/NetworkOptions.activation'
      - $ref: '#/components/parameters/NetworkOptions.output_activation'
      - $ref: '#/components/parameters/NetworkOptions.steepness'
      - $ref: '#/components/parameters/NetworkOptions.repeats'
      - $ref: '#/components/parameters/NetworkOptions.seed'
      - $ref: '#/components/parameters/NetworkOptions.check_gradient'
      - $ref: '#/components/parameters/TrainerOptions.trainer.algorithm'
      - $ref: '#/components/parameters/TrainerOptions.trainer.epochs'
      - $ref: '#/components/parameters/TrainerOptions.trainer.goal'
      - $ref: '#/components/parameters/TrainerOptions.trainer.patience'
      - $ref: '#/components/parameters/TrainerOptions.trainer.validation'
      - $ref: '#/components/parameters/TrainerOptions.trainer.decay'
      - $ref: '#/components/parameters/TrainerOptions.trainer.learning_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.momentum'
      - $ref: '#/components/parameters/TrainerOptions.trainer.batch_size'
      - $ref: '#/components/parameters/TrainerOptions.trainer.damping'
      - $ref: '#/components/parameters/TrainerOptions.trainer.schedule'
      - $ref: '#/components/parameters/TrainerOptions.trainer.population'
      - $ref: '#/components/parameters/TrainerOptions.trainer.crossover_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.mutation_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.stall_window'
      - $ref: '#/components/parameters/TrainerOptions.trainer.rounds'
      - $ref: '#/components/parameters/TrainerOptions.trainer.backprop'
      - $ref: '#/components/parameters/TrainerOptions.trainer.backprop_epochs'
      - $ref: '#/components/parameters/AlertOptions.alert.sensitivity'
      - $ref: '#/components/parameters/AlertOptions.alert.direction'
      - $ref: '#/components/parameters/AlertOptions.alert.min_change'
      - $ref: '#/components/parameters/AlertOptions.alert.for'
      requestBody:
        required: false
        content:
          application/json:
            schema:
              allOf:
              - $ref: '#/components/schemas/ResetOptions'
              - $ref: '#/components/schemas/TrainingOptions'
              - $ref: '#/components/schemas/ModelOptions'
              - $ref: '#/components/schemas/ThresholdOptions'
              - $ref: '#/components/schemas/BacktestOptions'
              - $ref: '#/components/schemas/NetworkOptions'
              - $ref: '#/components/schemas/TrainerOptions'
              - $ref: '#/components/schemas/AlertOptions'
            example:
              repeats: 5
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/models/{name}/weights:
    get:
      tags:
      - Models
      summary: Read a model's weights and scaling
      operationId: get_model_weights
      responses:
        '200':
          description: Enough to compute a forecast by hand
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelWeights'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/KeyOptions.key'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /v1/networks:
    get:
      tags:
      - Networks
      summary: List networks
      operationId: list_networks
      responses:
        '200':
          description: A page, by name
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NetworkList'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PageOptions.limit'
      - $ref: '#/components/parameters/PageOptions.after'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Networks
      summary: Train a network on a table, in the background
      operationId: create_network
      responses:
        '201':
          description: 'It ended within `Prefer: wait`; `status` says how'
          headers:
            Location:
              description: What to poll
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Network'
        '202':
          description: Queued
          headers:
            Location:
              description: What to poll
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Network'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/Prefer'
      - $ref: '#/components/parameters/IdempotencyKey'
      - $ref: '#/components/parameters/NameOptions.name'
      - $ref: '#/components/parameters/TableOptions.target'
      - $ref: '#/components/parameters/TableOptions.features'
      - $ref: '#/components/parameters/TableOptions.task'
      - $ref: '#/components/parameters/TableOptions.loss'
      - $ref: '#/components/parameters/TableOptions.test_fraction'
      - $ref: '#/components/parameters/NetworkOptions.hidden'
      - $ref: '#/components/parameters/NetworkOptions.activation'
      - $ref: '#/components/parameters/NetworkOptions.output_activation'
      - $ref: '#/components/parameters/NetworkOptions.steepness'
      - $ref: '#/components/parameters/NetworkOptions.repeats'
      - $ref: '#/components/parameters/NetworkOptions.seed'
      - $ref: '#/components/parameters/NetworkOptions.check_gradient'
      - $ref: '#/components/parameters/TrainerOptions.trainer.algorithm'
      - $ref: '#/components/parameters/TrainerOptions.trainer.epochs'
      - $ref: '#/components/parameters/TrainerOptions.trainer.goal'
      - $ref: '#/components/parameters/TrainerOptions.trainer.patience'
      - $ref: '#/components/parameters/TrainerOptions.trainer.validation'
      - $ref: '#/components/parameters/TrainerOptions.trainer.decay'
      - $ref: '#/components/parameters/TrainerOptions.trainer.learning_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.momentum'
      - $ref: '#/components/parameters/TrainerOptions.trainer.batch_size'
      - $ref: '#/components/parameters/TrainerOptions.trainer.damping'
      - $ref: '#/components/parameters/TrainerOptions.trainer.schedule'
      - $ref: '#/components/parameters/TrainerOptions.trainer.population'
      - $ref: '#/components/parameters/TrainerOptions.trainer.crossover_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.mutation_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.stall_window'
      - $ref: '#/components/parameters/TrainerOptions.trainer.rounds'
      - $ref: '#/components/parameters/TrainerOptions.trainer.backprop'
      - $ref: '#/components/parameters/TrainerOptions.trainer.backprop_epochs'
      - $ref: '#/components/parameters/FileOptions.entry'
      - $ref: '#/components/parameters/FileOptions.sheet'
      - $ref: '#/components/parameters/FileOptions.json_path'
      - $ref: '#/components/parameters/FileOptions.separator'
      - $ref: '#/components/parameters/FileOptions.decimal'
      - $ref: '#/components/parameters/FileOptions.encoding'
      - $ref: '#/components/parameters/FileOptions.header_row'
      - $ref: '#/components/parameters/MissingOptions.missing'
      requestBody:
        description: A JSON object, a bare array of the values or rows, or a file such as CSV, a workbook or Parquet, compressed or not. The format is told from the bytes.
        required: true
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  rows:
                    type: array
                    items:
                      $ref: '#/components/schemas/Row'
                    description: Rows, under any column names
              - $ref: '#/components/schemas/NameOptions'
              - $ref: '#/components/schemas/TableOptions'
              - $ref: '#/components/schemas/NetworkOptions'
              - $ref: '#/components/schemas/TrainerOptions'
              - $ref: '#/components/schemas/MissingOptions'
            example:
              target: y
              rows:
              - x: 1
                y: 1
              - x: 2
                y: 4
              - x: 3
                y: 9
              - x: 4
                y: 16
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/networks/{name}:
    get:
      tags:
      - Networks
      summary: Poll a network
      operationId: get_network
      responses:
        '200':
          description: Its latest training, and the version that serves
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Network'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/Prefer'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    delete:
      tags:
      - Networks
      summary: Delete a network and its table
      operationId: delete_network
      responses:
        '204':
          description: Deleted
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/networks/{name}/cancel:
    post:
      tags:
      - Networks
      summary: Cancel a network's training
      operationId: cancel_network
      responses:
        '200':
          description: Canceled, unless it had ended
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Network'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/networks/{name}/predict:
    post:
      tags:
      - Networks
      summary: Predict the target of each row
      operationId: predict
      responses:
        '200':
          description: The predictions
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Predictions'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/FileOptions.entry'
      - $ref: '#/components/parameters/FileOptions.sheet'
      - $ref: '#/components/parameters/FileOptions.json_path'
      - $ref: '#/components/parameters/FileOptions.separator'
      - $ref: '#/components/parameters/FileOptions.decimal'
      - $ref: '#/components/parameters/FileOptions.encoding'
      - $ref: '#/components/parameters/FileOptions.header_row'
      - $ref: '#/components/parameters/MissingOptions.missing'
      requestBody:
        description: A JSON object, a bare array of the values or rows, or a file such as CSV, a workbook or Parquet, compressed or not. The format is told from the bytes.
        required: true
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  rows:
                    type: array
                    items:
                      $ref: '#/components/schemas/Row'
                    description: Rows, under any column names
              - $ref: '#/components/schemas/MissingOptions'
            example:
              rows:
              - x: 2.5
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /v1/networks/{name}/train:
    post:
      tags:
      - Networks
      summary: Train a network again, on the same table
      description: Options that are given replace the last training's. The last good version serves throughout.
      operationId: train_network
      responses:
        '201':
          description: 'It ended within `Prefer: wait`; `status` says how'
          headers:
            Location:
              description: What to poll
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Network'
        '202':
          description: Queued
          headers:
            Location:
              description: What to poll
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Network'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/Prefer'
      - $ref: '#/components/parameters/IdempotencyKey'
      - $ref: '#/components/parameters/ResetOptions.reset'
      - $ref: '#/components/parameters/TableOptions.target'
      - $ref: '#/components/parameters/TableOptions.features'
      - $ref: '#/components/parameters/TableOptions.task'
      - $ref: '#/components/parameters/TableOptions.loss'
      - $ref: '#/components/parameters/TableOptions.test_fraction'
      - $ref: '#/components/parameters/NetworkOptions.hidden'
      - $ref: '#/components/parameters/NetworkOptions.activation'
      - $ref: '#/components/parameters/NetworkOptions.output_activation'
      - $ref: '#/components/parameters/NetworkOptions.steepness'
      - $ref: '#/components/parameters/NetworkOptions.repeats'
      - $ref: '#/components/parameters/NetworkOptions.seed'
      - $ref: '#/components/parameters/NetworkOptions.check_gradient'
      - $ref: '#/components/parameters/TrainerOptions.trainer.algorithm'
      - $ref: '#/components/parameters/TrainerOptions.trainer.epochs'
      - $ref: '#/components/parameters/TrainerOptions.trainer.goal'
      - $ref: '#/components/parameters/TrainerOptions.trainer.patience'
      - $ref: '#/components/parameters/TrainerOptions.trainer.validation'
      - $ref: '#/components/parameters/TrainerOptions.trainer.decay'
      - $ref: '#/components/parameters/TrainerOptions.trainer.learning_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.momentum'
      - $ref: '#/components/parameters/TrainerOptions.trainer.batch_size'
      - $ref: '#/components/parameters/TrainerOptions.trainer.damping'
      - $ref: '#/components/parameters/TrainerOptions.trainer.schedule'
      - $ref: '#/components/parameters/TrainerOptions.trainer.population'
      - $ref: '#/components/parameters/TrainerOptions.trainer.crossover_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.mutation_rate'
      - $ref: '#/components/parameters/TrainerOptions.trainer.stall_window'
      - $ref: '#/components/parameters/TrainerOptions.trainer.rounds'
      - $ref: '#/components/parameters/TrainerOptions.trainer.backprop'
      - $ref: '#/components/parameters/TrainerOptions.trainer.backprop_epochs'
      requestBody:
        required: false
        content:
          application/json:
            schema:
              allOf:
              - $ref: '#/components/schemas/ResetOptions'
              - $ref: '#/components/schemas/TableOptions'
              - $ref: '#/components/schemas/NetworkOptions'
              - $ref: '#/components/schemas/TrainerOptions'
            example:
              repeats: 5
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/networks/{name}/weights:
    get:
      tags:
      - Networks
      summary: Read a network's weights and scaling
      operationId: get_network_weights
      responses:
        '200':
          description: Enough to compute a prediction by hand
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TableWeights'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
  /v1/preview:
    post:
      tags:
      - Series
      summary: See how a file would be read
      description: It answers as an upload would, and stores nothing.
      operationId: preview_series
      responses:
        '200':
          description: The series that it would be
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SeriesSummary'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/FileOptions.entry'
      - $ref: '#/components/parameters/FileOptions.sheet'
      - $ref: '#/components/parameters/FileOptions.json_path'
      - $ref: '#/components/parameters/FileOptions.separator'
      - $ref: '#/components/parameters/FileOptions.decimal'
      - $ref: '#/components/parameters/FileOptions.encoding'
      - $ref: '#/components/parameters/FileOptions.header_row'
      - $ref: '#/components/parameters/SeriesOptions.covariates'
      - $ref: '#/components/parameters/SeriesOptions.past_covariates'
      - $ref: '#/components/parameters/SeriesOptions.categorical'
      - $ref: '#/components/parameters/SeriesOptions.gaps'
      - $ref: '#/components/parameters/SeriesOptions.keep'
      - $ref: '#/components/parameters/RowOptions.time'
      - $ref: '#/components/parameters/RowOptions.value'
      - $ref: '#/components/parameters/RowOptions.by'
      - $ref: '#/components/parameters/RowOptions.layout'
      - $ref: '#/components/parameters/RowOptions.start'
      - $ref: '#/components/parameters/RowOptions.frequency'
      - $ref: '#/components/parameters/RowOptions.timezone'
      - $ref: '#/components/parameters/RowOptions.date_format'
      - $ref: '#/components/parameters/RowOptions.duplicates'
      - $ref: '#/components/parameters/MissingOptions.missing'
      requestBody:
        description: A JSON object, a bare array of the values or rows, or a file such as CSV, a workbook or Parquet, compressed or not. The format is told from the bytes.
        required: true
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  values:
                    type: array
                    items:
                      type:
                      - number
                      - string
                      - 'null'
                    description: Null is missing
                  rows:
                    type: array
                    items:
                      $ref: '#/components/schemas/Row'
                    description: Rows, under any column names
              - $ref: '#/components/schemas/SeriesOptions'
              - $ref: '#/components/schemas/RowOptions'
              - $ref: '#/components/schemas/MissingOptions'
            example:
              values:
              - 12
              - 15
              - 14
              - 18
              - 17
              - 21
              - 20
              - 24
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/series:
    get:
      tags:
      - Series
      summary: List series
      operationId: list_series
      responses:
        '200':
          description: A page, by name
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SeriesList'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PageOptions.limit'
      - $ref: '#/components/parameters/PageOptions.after'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Series
      summary: Upload a series, or have one pulled
      operationId: create_series
      responses:
        '201':
          description: Stored
          headers:
            ETag:
              schema:
                type: string
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SeriesInfo'
        '202':
          description: Stored, and its `query`'s history is still coming
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SeriesInfo'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/IdempotencyKey'
      - $ref: '#/components/parameters/NameOptions.name'
      - $ref: '#/components/parameters/FileOptions.entry'
      - $ref: '#/components/parameters/FileOptions.sheet'
      - $ref: '#/components/parameters/FileOptions.json_path'
      - $ref: '#/components/parameters/FileOptions.separator'
      - $ref: '#/components/parameters/FileOptions.decimal'
      - $ref: '#/components/parameters/FileOptions.encoding'
      - $ref: '#/components/parameters/FileOptions.header_row'
      - $ref: '#/components/parameters/SeriesOptions.covariates'
      - $ref: '#/components/parameters/SeriesOptions.past_covariates'
      - $ref: '#/components/parameters/SeriesOptions.categorical'
      - $ref: '#/components/parameters/SeriesOptions.gaps'
      - $ref: '#/components/parameters/SeriesOptions.keep'
      - $ref: '#/components/parameters/RowOptions.time'
      - $ref: '#/components/parameters/RowOptions.value'
      - $ref: '#/components/parameters/RowOptions.by'
      - $ref: '#/components/parameters/RowOptions.layout'
      - $ref: '#/components/parameters/RowOptions.start'
      - $ref: '#/components/parameters/RowOptions.frequency'
      - $ref: '#/components/parameters/RowOptions.timezone'
      - $ref: '#/components/parameters/RowOptions.date_format'
      - $ref: '#/components/parameters/RowOptions.duplicates'
      - $ref: '#/components/parameters/MissingOptions.missing'
      - $ref: '#/components/parameters/PullOptions.query'
      requestBody:
        description: A JSON object, a bare array of the values or rows, or a file such as CSV, a workbook or Parquet, compressed or not. The format is told from the bytes.
        required: true
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  values:
                    type: array
                    items:
                      type:
                      - number
                      - string
                      - 'null'
                    description: Null is missing
                  rows:
                    type: array
                    items:
                      $ref: '#/components/schemas/Row'
                    description: Rows, under any column names
              - $ref: '#/components/schemas/NameOptions'
              - $ref: '#/components/schemas/SeriesOptions'
              - $ref: '#/components/schemas/RowOptions'
              - $ref: '#/components/schemas/MissingOptions'
              - $ref: '#/components/schemas/PullOptions'
            example:
              values:
              - 12
              - 15
              - 14
              - 18
              - 17
              - 21
              - 20
              - 24
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/series/{name}:
    get:
      tags:
      - Series
      summary: Describe a series
      operationId: get_series
      responses:
        '200':
          description: Its extent, and how it was read
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SeriesInfo'
        '304':
          description: It is in the state that `If-None-Match` names
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    put:
      tags:
      - Series
      summary: Create or replace a series
      description: Its models go on serving, from the new points.
      operationId: put_series
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/IdempotencyKey'
      - $ref: '#/components/parameters/FileOptions.entry'
      - $ref: '#/components/parameters/FileOptions.sheet'
      - $ref: '#/components/parameters/FileOptions.json_path'
      - $ref: '#/components/parameters/FileOptions.separator'
      - $ref: '#/components/parameters/FileOptions.decimal'
      - $ref: '#/components/parameters/FileOptions.encoding'
      - $ref: '#/components/parameters/FileOptions.header_row'
      - $ref: '#/components/parameters/SeriesOptions.covariates'
      - $ref: '#/components/parameters/SeriesOptions.past_covariates'
      - $ref: '#/components/parameters/SeriesOptions.categorical'
      - $ref: '#/components/parameters/SeriesOptions.gaps'
      - $ref: '#/components/parameters/SeriesOptions.keep'
      - $ref: '#/components/parameters/RowOptions.time'
      - $ref: '#/components/parameters/RowOptions.value'
      - $ref: '#/components/parameters/RowOptions.by'
      - $ref: '#/components/parameters/RowOptions.layout'
      - $ref: '#/components/parameters/RowOptions.start'
      - $ref: '#/components/parameters/RowOptions.frequency'
      - $ref: '#/components/parameters/RowOptions.timezone'
      - $ref: '#/components/parameters/RowOptions.date_format'
      - $ref: '#/components/parameters/RowOptions.duplicates'
      - $ref: '#/components/parameters/MissingOptions.missing'
      - $ref: '#/components/parameters/PullOptions.query'
      - name: If-Match
        in: header
        description: 412 unless the series has this ETag
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: 412 if the series has this ETag; with `*`, if it exists
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Replaced
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SeriesInfo'
        '201':
          description: Created
          headers:
            ETag:
              schema:
                type: string
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SeriesInfo'
        '202':
          description: Stored, and its `query`'s history is still coming
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SeriesInfo'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      requestBody:
        description: A JSON object, a bare array of the values or rows, or a file such as CSV, a workbook or Parquet, compressed or not. The format is told from the bytes.
        required: true
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  values:
                    type: array
                    items:
                      type:
                      - number
                      - string
                      - 'null'
                    description: Null is missing
                  rows:
                    type: array
                    items:
                      $ref: '#/components/schemas/Row'
                    description: Rows, under any column names
              - $ref: '#/components/schemas/SeriesOptions'
              - $ref: '#/components/schemas/RowOptions'
              - $ref: '#/components/schemas/MissingOptions'
              - $ref: '#/components/schemas/PullOptions'
            example:
              values:
              - 12
              - 15
              - 14
              - 18
              - 17
              - 21
              - 20
              - 24
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
      security:
      - bearer: []
      - basic: []
      - {}
    delete:
      tags:
      - Series
      summary: Delete a series
      operationId: delete_series
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/CascadeOptions.cascade'
      - name: If-Match
        in: header
        description: 412 unless the series has this ETag
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: 412 if the series has this ETag; with `*`, if it exists
        required: false
        schema:
          type: string
      responses:
        '204':
          description: Deleted
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - basic: []
      - {}
  /v1/series/{name}/points:
    get:
      tags:
      - Series
      summary: Read a series' points
      operationId: list_points
      responses:
        '200':
          description: A page, by key and then by time
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PointList'
        '304':
          description: The series is in the state that `If-None-Match` names
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/PointOptions.limit'
      - $ref: '#/components/parameters/PointOptions.after'
      - $ref: '#/components/parameters/PointOptions.key'
      - $ref: '#/components/parameters/PointOptions.last'
      - $ref: '#/components/parameters/PointOptions.ahead'
      security:
      - bearer: []
      - basic: []
      - token: []
      - {}
    post:
      tags:
      - Series
      summary: Append points, or correct points that are there
      description: Values with no stamps follow the last step sent. The series' models forecast from the new points at once.
      operationId: append_points
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/IdempotencyKey'
      - $ref: '#/components/parameters/AppendOptions.key'
      - $ref: '#/components/parameters/RowOptions.time'
      - $ref: '#/components/parameters/RowOptions.value'
      - $ref: '#/components/parameters/RowOptions.by'
      - $ref: '#/components/parameters/RowOptions.layout'
      - $ref: '#/components/parameters/RowOptions.start'
      - $ref: '#/components/parameters/RowOptions.frequency'
      - $ref: '#/components/parameters/RowOptions.timezone'
      - $ref: '#/components/parameters/RowOptions.date_format'
      - $ref: '#/components/parameters/RowOptions.duplicates'
      - $ref: '#/components/parameters/MissingOptions.missing'
      - $ref: '#/components/parameters/FileOptions.entry'
      - $ref: '#/components/parameters/FileOptions.sheet'
      - $ref: '#/components/parameters/FileOptions.json_path'
      - $ref: '#/components/parameters/FileOptions.separator'
      - $ref: '#/components/parameters/FileOptions.decimal'
      - $ref: '#/components/parameters/FileOptions.encoding'
      - $ref: '#/components/parameters/FileOptions.header_row'
      - name: If-Match
        in: header
        description: 412 unless the series has this ETag
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: 412 if the series has this ETag; with `*`, if it exists
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The series as it now is, with this request's warnings
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SeriesInfo'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TooSlow'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/UnsupportedEncoding'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      requestBody:
        description: A JSON object, a bare array of the values or rows, or a file such as CSV, a workbook or Parquet, compressed or not. The format is told from the bytes.
        required: true
        content:
          application/json:
            schema:
              allOf:
              - type: object
                properties:
                  values:
                    type: array
                    items:
                      type:
                      - number
                      - string
                      - 'null'
                    description: Null is missing
                  rows:
                    type: array
                    items:
                      $ref: '#/components/schemas/Row'
                    description: Rows, under any column names
              - $ref: '#/components/schemas/AppendOptions'
              - $ref: '#/components/schemas/RowOptions'
              - $ref: '#/components/schemas/MissingOptions'
            example:
              values:
              - 23
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
      security:
      - bearer: []
      - basic: []
      - {}
    delete:
      tags:
      - Series
      summary: Delete points or a key
      description: Give `key`, `from` or `to`. The series then ends at its last remaining value.
      operationId: delete_points
      parameters:
      - $ref: '#/components/parameters/PathName'
      - $ref: '#/components/parameters/RemovalOptions.key'
      - $ref: '#/components/parameters/RemovalOptions.from'
      - $ref: '#/components/parameters/RemovalOptions.to'
      - name: If-Match
        in: header
        description: 412 unless the series has this ETag
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: 412 if the series has this ETag; with `*`, if it exists
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The series as it now is
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SeriesInfo'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Invalid'
        '429':
          $ref: '#/components/responses/Busy'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - bearer: []
      - basic: []
      - {}
components:
  schemas:
    Activation:
      type: string
      description: What a unit does with its weighted sum.
      enum:
      - linear
      - tanh
      - sigmoid
      - relu
      - softmax
      - step
    Algorithm:
      type: string
      description: A way to find a network's weights.
      enum:
      - lm
      - bayesian
      - adam
      - batch
      - online
      - genetic
      - perceptron
    AnomaliesReply:
      type: object
      required:
      - model
      - version
      - anomalies
      properties:
        model:
          type: string
        version:
          type: integer
          format: int64
        anomalies:
          type: array
          items:
            $ref: '#/components/schemas/ForecastRow'
    BacktestReply:
      type: object
      required:
      - horizon
      - windows
      - refit
      - metrics
      - baselines
      - warnings
      - rows
      properties:
        model:
          type: string
        version:
          type: integer
          format: int64
        horizon:
          type: integer
          description: Steps in each window.
          minimum: 0
        windows:
          type: integer
          description: How many windows there are.
          minimum: 0
        step:
          type: integer
          description: Steps from one window's start to the next. Absent if the model is from a release that had no such option.
          minimum: 0
        refit:
          type: boolean
          description: Whether each window has a fit of its own, or all share the one made before the first.
        metrics:
          $ref: '#/components/schemas/Metrics'
          description: The model's.
        baselines:
          $ref: '#/components/schemas/BaselineMetrics'
          description: What the model has to beat.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Where the backtest says less about the served model than it seems to.
        keys:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/KeyScores'
          description: Only for a keyed series.
        series:
          anyOf:
          - $ref: '#/components/schemas/SeriesSummary'
            description: How the body was read, in a backtest in one call.
          - type: 'null'
        rows:
          type: array
          items:
            $ref: '#/components/schemas/ForecastRow'
    BacktestWindows:
      type: object
      description: Evenly spaced windows, of which the last ends at the series' last point.
      required:
      - horizon
      - windows
      - refit
      properties:
        horizon:
          type: integer
          description: Steps in each window.
          minimum: 0
        windows:
          type: integer
          description: How many windows there are.
          minimum: 0
        step:
          type: integer
          description: Steps from one window's start to the next. Absent if the model is from a release that had no such option.
          minimum: 0
        refit:
          type: boolean
          description: Whether each window has a fit of its own, or all share the one made before the first.
    BaselineMetrics:
      type: object
      description: The errors of simple forecasts.
      required:
      - naive
      - seasonal_naive
      - linear
      properties:
        naive:
          $ref: '#/components/schemas/Metrics'
          description: The last value, repeated.
        seasonal_naive:
          $ref: '#/components/schemas/Metrics'
          description: The last season, repeated.
        linear:
          $ref: '#/components/schemas/Metrics'
          description: A linear autoregression.
    Choice:
      type: object
      description: 'One way to settle an ambiguity: set `option` to one of `values`.'
      required:
      - option
      - values
      properties:
        option:
          type: string
          description: The option's name.
        values:
          type: array
          items:
            type: string
          description: Each would get past this error.
    Coefficient:
      type: object
      required:
      - column
      - weight
      properties:
        column:
          type: string
        equals:
          type:
          - string
          - 'null'
          description: 'For a category: the weight is added where the cell is this text. The empty text is a missing cell.'
        weight:
          type: number
          format: double
    ColumnRole:
      type: string
      description: What a column is to a series.
      enum:
      - date
      - value
      - key
      - known_ahead
      - past_only
      - unused
    ColumnScaling:
      type: object
      description: The network sees `(value - center) / scale`.
      required:
      - center
      - scale
      properties:
        center:
          type: number
          format: double
          description: The value that becomes 0.
        scale:
          type: number
          format: double
          description: The distance that becomes 1.
    Container:
      type: string
      description: The kind of file that rows came in.
      enum:
      - csv
      - xlsx
      - json
      - jsonl
      - prometheus
      - parquet
      - arrow
      - xls
      - ods
    CovariateWeights:
      type: object
      required:
      - name
      - lag
      - centre
      - unit
      properties:
        name:
          type: string
        lag:
          type: integer
          minimum: 0
        category:
          type:
          - string
          - 'null'
          description: If set, the input is 1 for this category and otherwise 0; if not, it is `(value − centre) / unit`.
        centre:
          type: number
          format: double
        unit:
          type: number
          format: double
    CrossingDirection:
      type: string
      description: The way in which a series passes a threshold.
      enum:
      - up
      - down
    DecimalMark:
      type: string
      description: What stands before a number's fraction.
      enum:
      - point
      - comma
    Direction:
      type: string
      description: The side on which a series left what was expected.
      enum:
      - down
      - up
    Duplicates:
      type: string
      description: What becomes of rows that share a step.
      enum:
      - error
      - sum
      - mean
      - last
      - max
      - min
    EvidencePattern:
      type: object
      required:
      - column
      - w_plus
      - w_minus
      - contrast
      - studentized_contrast
      properties:
        column:
          type: string
        above:
          type:
          - number
          - 'null'
          format: double
          description: A number shows the pattern when it is above this. The cut is the one of the largest studentised contrast.
        equals:
          type:
          - string
          - 'null'
          description: A text shows it when it is this.
        w_plus:
          type: number
          format: double
          description: Added to the log-odds where the pattern shows.
        w_minus:
          type: number
          format: double
          description: Added where a number does not show it. A text adds only its own category's `w_plus`, and a missing cell nothing.
        contrast:
          type: number
          format: double
        studentized_contrast:
          type: number
          format: double
          description: The contrast over its standard error. Under about 2 in size, it may be chance.
    ForecastReply:
      type: object
      required:
      - model
      - version
      - warnings
      - errors
      - totals
      - forecast
      properties:
        model:
          type: string
        version:
          type: integer
          format: int64
        frequency:
          type:
          - string
          - 'null'
          description: An ISO 8601 duration, or null for a series with no timestamps.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        errors:
          type: array
          items:
            $ref: '#/components/schemas/KeyError'
          description: The keys that have no forecast, and why.
        totals:
          type: array
          items:
            $ref: '#/components/schemas/ForecastTotal'
          description: One for each key.
        crossings:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/KeyCrossing'
          description: 'With a `threshold`: one for each key.'
        forecast:
          type: array
          items:
            $ref: '#/components/schemas/ForecastRow'
    ForecastRow:
      description: |-
        Rows are sorted by time and then by key, and all the rows of a reply have the same fields. A keyed series' rows end
        with each of its `by` columns.
      type: object
      required:
      - index
      - timestamp
      - value
      properties:
        lo_80:
          type:
          - number
          - 'null'
          format: double
        hi_80:
          type:
          - number
          - 'null'
          format: double
        lo_95:
          type:
          - number
          - 'null'
          format: double
        hi_95:
          type:
          - number
          - 'null'
          format: double
        key:
          type:
          - string
          - 'null'
          description: In a keyed series.
        index:
          type: integer
          description: The position in the series, from 1.
          minimum: 0
        timestamp:
          type:
          - string
          - 'null'
          description: Null in a series with no timestamps.
        origin:
          description: 'In a backtest: the timestamp of the last point that this forecast saw, or its index if it has none.'
        actual:
          type:
          - number
          - 'null'
          format: double
          description: 'What happened: in a backtest, among anomalies, and with `history` or `from`.'
        value:
          type:
          - number
          - 'null'
          format: double
          description: The forecast. Null in a row of history.
        baseline:
          type:
          - number
          - 'null'
          format: double
          description: 'With `explain`: the forecast of an ordinary date, with every covariate in its ordinary state.'
        effect_calendar:
          type:
          - number
          - 'null'
          format: double
          description: 'With `explain`: what the date adds.'
        effect_holidays:
          type:
          - number
          - 'null'
          format: double
          description: 'With `explain`: what `holidays` add. An `effect_` and its name follows for each covariate.'
        so_far:
          type:
          - number
          - 'null'
          format: double
          description: 'With `per`: the row as its actuals alone make it, if its period has begun.'
        partial:
          type:
          - boolean
          - 'null'
          description: 'With `group` or `per`: whether the row lacks some of its period''s steps or of its group''s keys.'
    ForecastTotal:
      description: The sum over the whole horizon, with bands of its own, since those of single steps do not add up.
      type: object
      required:
      - method
      - value
      properties:
        lo_80:
          type:
          - number
          - 'null'
          format: double
        hi_80:
          type:
          - number
          - 'null'
          format: double
        lo_95:
          type:
          - number
          - 'null'
          format: double
        hi_95:
          type:
          - number
          - 'null'
          format: double
        key:
          type:
          - string
          - 'null'
          description: In a keyed series.
        method:
          type: string
          description: What forecast this key, such as `automatic` or `constant`; `sum` for a group.
        value:
          type: number
          format: double
    Gaps:
      type: string
      description: What a step with no row means.
      enum:
      - missing
      - zero
    Genetic:
      type: object
      description: The genetic trainer's settings.
      required:
      - schedule
      - population
      - crossover_rate
      - mutation_rate
      - stall_window
      properties:
        schedule:
          $ref: '#/components/schemas/Schedule'
          description: How it takes turns with back-propagation.
        population:
          type: integer
          description: Networks in each generation.
          minimum: 0
        crossover_rate:
          type: number
          format: float
          description: The chance that two parents are mixed.
        mutation_rate:
          type: number
          format: float
          description: For each weight.
        stall_window:
          type: integer
          description: Generations without improvement after which both rates jump.
          minimum: 0
        rounds:
          type:
          - integer
          - 'null'
          description: How often `bp_then_ga` repeats.
          minimum: 0
        backprop:
          anyOf:
          - $ref: '#/components/schemas/Algorithm'
            description: The trainer of the back-propagation stages, and the most epochs in each.
          - type: 'null'
        backprop_epochs:
          type:
          - integer
          - 'null'
          description: Null for `ga_only`.
          minimum: 0
    GradientCheck:
      type: object
      description: How far back-propagation is from central differences.
      required:
      - max_relative_error
      - weights
      - rows
      properties:
        max_relative_error:
          type: number
          format: double
          description: Relative to each weight's gradient, or to a hundredth of the largest if that is more.
        weights:
          type: integer
          description: How many weights were checked, on how many rows.
          minimum: 0
        rows:
          type: integer
          description: The rows that the gradient was summed over.
          minimum: 0
    Guard:
      type: object
      description: |-
        The scale of the training rows, and their range. Outside it a network's answer is arbitrary, and fed back
        it can explode, so inputs and outputs are held inside.
      required:
      - unit
      - input_limits
      - output_limits
      - output_offset
      - output_gain
      properties:
        unit:
          type: number
          format: float
        input_limits:
          type: array
          items:
            type: array
            items:
              type: number
              format: float
        output_limits:
          type: array
          items:
            type: number
            format: float
          description: Applied to `output_offset + output_gain × output`.
        output_offset:
          type: number
          format: float
        output_gain:
          type: number
          format: float
    HolidayCountries:
      type: object
      required:
      - countries
      properties:
        countries:
          type: array
          items:
            type: string
          description: ISO 3166 codes.
    Incident:
      type: object
      description: Stamps are null in a series that has none, and an index counts from 1 in its key.
      required:
      - start_index
      - opened_index
      - accepted
      - direction
      - score
      - actual
      - expected
      properties:
        key:
          type:
          - string
          - 'null'
          description: Null unless the series has keys.
        start:
          type:
          - string
          - 'null'
          description: In hindsight, the first point that was off.
        start_index:
          type: integer
          format: int64
        opened:
          type:
          - string
          - 'null'
          description: The point at which it became known, judged on that point and earlier ones alone.
        opened_index:
          type: integer
          format: int64
        end:
          type:
          - string
          - 'null'
          description: The point at which it was known to be over. Null while it lasts.
        end_index:
          type:
          - integer
          - 'null'
          format: int64
        accepted:
          type: boolean
          description: Whether it ended because the change was taken for lasting.
        direction:
          $ref: '#/components/schemas/Direction'
        score:
          type: number
          format: double
          description: Of its worst point, from over 1 to 100.
        actual:
          type: number
          format: double
          description: That point's value.
        expected:
          type: number
          format: double
          description: What that was held against.
    IncidentList:
      type: object
      required:
      - model
      - count
      - incidents
      properties:
        model:
          type: string
        count:
          type: integer
          description: How many there are, before `limit`.
          minimum: 0
        incidents:
          type: array
          items:
            $ref: '#/components/schemas/Incident'
          description: In the order in which they opened.
    KeyCrossing:
      type: object
      description: When a key is first at or past the threshold. Each is null if that is not within the horizon.
      required:
      - direction
      - expected
      - earliest
      - latest
      properties:
        key:
          type:
          - string
          - 'null'
          description: In a keyed series.
        direction:
          $ref: '#/components/schemas/CrossingDirection'
        expected:
          anyOf:
          - $ref: '#/components/schemas/RowTime'
            description: By the forecast.
          - type: 'null'
        earliest:
          anyOf:
          - $ref: '#/components/schemas/RowTime'
            description: By the nearer edge of the 95% band.
          - type: 'null'
        latest:
          anyOf:
          - $ref: '#/components/schemas/RowTime'
            description: By its further edge.
          - type: 'null'
    KeyError:
      type: object
      description: Why one key has no forecast.
      required:
      - key
      - message
      properties:
        key:
          type: string
          description: The key that failed.
        message:
          type: string
          description: The cause, and what to do.
    KeyListing:
      type: object
      description: Each `by` column follows `key`. Errors are those of the backtest, and null where they are undefined.
      required:
      - key
      - flags
      properties:
        key:
          type: string
        total:
          type:
          - number
          - 'null'
          format: double
          description: The forecast's sum over the horizon.
        wape:
          type:
          - number
          - 'null'
          format: double
        bias:
          type:
          - number
          - 'null'
          format: double
        baseline_wape:
          type:
          - number
          - 'null'
          format: double
          description: That of repeating the last season.
        mae:
          type:
          - number
          - 'null'
          format: double
        flags:
          type: array
          items:
            type: string
          description: Any of `new`, `ended`, `failed`, `worse_than_baseline`, `recent_shift` and `stock_out`.
    KeyScores:
      description: One key's errors in a backtest.
      type: object
      required:
      - metrics
      - baselines
      - key
      properties:
        metrics:
          $ref: '#/components/schemas/Metrics'
          description: The model's.
        baselines:
          $ref: '#/components/schemas/BaselineMetrics'
          description: What the model has to beat.
        key:
          type: string
          description: The key that they belong to.
    KeysReply:
      type: object
      required:
      - count
      - next
      - warnings
      - keys
      properties:
        model:
          type: string
        version:
          type: integer
          format: int64
        count:
          type: integer
          description: How many keys match, on all pages.
          minimum: 0
        next:
          type:
          - string
          - 'null'
          description: The `after` of the next page.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        keys:
          type: array
          items:
            $ref: '#/components/schemas/KeyListing'
    LagWindow:
      type: object
      description: Which past values a network reads. Each is given less the level, divided by the unit.
      required:
      - lags
      - means
      - level_span
      - anchor
      - extras
      properties:
        lags:
          type: array
          items:
            type: integer
            minimum: 0
        means:
          type: array
          items:
            type: integer
            minimum: 0
          description: Widths of recent means, read after the lags.
        level_span:
          type: integer
          description: The level is how far the mean of this many recent values lies outside `anchor`.
          minimum: 0
        anchor:
          type: array
          items:
            type: number
            format: float
          description: |-
            `[0, 0]` for a series that wanders, so that only its shape is read. For one that stays in a range it is
            that range, so that values are read as they are until the series leaves it.
        extras:
          type: integer
          description: 'How many further inputs follow: covariates, the season, or neighbouring cells.'
          minimum: 0
    LayerWeights:
      type: object
      description: One layer of a network.
      required:
      - weights
      - biases
      - activation
      - residual
      properties:
        weights:
          type: array
          items:
            type: array
            items:
              type: number
              format: float
          description: A row for each unit, with a weight for each input.
        biases:
          type: array
          items:
            type: number
            format: float
          description: One for each unit.
        activation:
          $ref: '#/components/schemas/Activation'
          description: Applied to each unit's sum.
        steepness:
          type:
          - number
          - 'null'
          format: float
          description: A sigmoid is `1 / (1 + exp(-steepness * x))`.
        residual:
          type: boolean
          description: Whether `x` is added to the layer's result.
    Layout:
      type: string
      description: How a table holds keys and periods.
      enum:
      - long
      - columns
      - wide
    LinearEquation:
      type: object
      description: A fitted line in the columns' own units.
      required:
      - intercept
      - coefficients
      properties:
        class:
          type:
          - string
          - 'null'
          description: For classes, the one whose score this gives.
        intercept:
          type: number
          format: double
        coefficients:
          type: array
          items:
            $ref: '#/components/schemas/Coefficient'
    Log:
      type: object
      required:
      - offset
      - knee
      properties:
        offset:
          type: number
          format: double
          description: Added first, so that values near zero do not become outliers.
        knee:
          type: number
          format: double
          description: The logarithm is of the ratio to this, and goes on as a line above it so that no horizon overflows.
    Metrics:
      type: object
      description: Each is null where it is undefined.
      properties:
        mae:
          type:
          - number
          - 'null'
          format: double
          description: The mean absolute error.
        rmse:
          type:
          - number
          - 'null'
          format: double
          description: The root mean square error.
        mape:
          type:
          - number
          - 'null'
          format: double
          description: In per cent, over the points that are not zero.
        smape:
          type:
          - number
          - 'null'
          format: double
          description: In per cent, from 0 to 200.
        mase:
          type:
          - number
          - 'null'
          format: double
          description: The error over that of repeating the last season within the history.
        wape:
          type:
          - number
          - 'null'
          format: double
          description: The sum of absolute errors, in per cent of the sum of absolute values.
        bias:
          type:
          - number
          - 'null'
          format: double
          description: The sum of errors on the same scale; positive when forecasts are too high.
        coverage_80:
          type:
          - number
          - 'null'
          format: double
          description: The share of points inside the band, from 0 to 1.
        coverage_95:
          type:
          - number
          - 'null'
          format: double
          description: The same for the 95% band.
    ModelList:
      type: object
      required:
      - models
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/Model'
        next:
          type:
          - string
          - 'null'
          description: The `after` of the next page.
    ModelPart:
      type: object
      description: One of the networks whose forecasts a model averages.
      required:
      - name
      - weight
      - recursive
      - lags
      - hidden
      properties:
        name:
          type: string
          description: '`prior`, `own_networks`, `shared_network` or `network`.'
        weight:
          type: number
          format: double
          description: Its share of the forecast, averaged over the keys.
        recursive:
          type: boolean
          description: Whether it predicts one step and reads that as its next input.
        lags:
          type: array
          items:
            type: integer
            minimum: 0
          description: The steps back that it reads.
        hidden:
          type: array
          items:
            type: integer
            minimum: 0
          description: The units in each hidden layer.
    ModelSummary:
      description: |-
        The settings that a model resolved to. Of a keyed series, `seasonality`, `log`, the parts' lags and the
        training are those of its first key.
      type: object
      required:
      - repeats
      - seed
      - loss_curve
      - method
      - methods
      - horizon
      - seasonality
      - log
      - parts
      - warnings
      properties:
        hidden:
          type: array
          items:
            type: integer
            minimum: 0
          description: The units in each hidden layer.
        activation:
          $ref: '#/components/schemas/Activation'
          description: Of the hidden layers.
        output_activation:
          $ref: '#/components/schemas/Activation'
          description: Of the last layer.
        steepness:
          type: number
          format: float
          description: Of every sigmoid.
        trainer:
          $ref: '#/components/schemas/Trainer'
          description: How the weights were found.
        repeats:
          type: integer
          description: How many networks are averaged.
          minimum: 0
        seed:
          type: integer
          format: int64
          description: What the first weights were drawn from.
          minimum: 0
        loss:
          type: number
          format: float
          description: The mean squared error of the scaled targets, or the mean cross-entropy, on the training rows.
        validation_loss:
          type:
          - number
          - 'null'
          format: float
          description: The same on the rows held back, if any were.
        epochs_run:
          type: integer
          description: For `genetic`, generations and back-propagation stages.
          minimum: 0
        stop_reason:
          anyOf:
          - $ref: '#/components/schemas/StopReason'
            description: Null if none was trained.
          - type: 'null'
        loss_curve:
          type: array
          items:
            type: number
            format: float
          description: The training loss after every `loss_curve_step` epochs.
        loss_curve_step:
          type: integer
          description: The epochs between two points of the curve.
          minimum: 0
        gradient_check:
          anyOf:
          - $ref: '#/components/schemas/GradientCheck'
            description: Null unless `check_gradient` was given.
          - type: 'null'
        search:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/SearchCandidate'
          description: What `hidden=search` tried, the best first.
        method:
          type: string
          description: '`automatic` or `network`, or the fallback that most keys took: `prior`, `constant` or `last_value`.'
        methods:
          type: object
          description: How many keys each method forecasts.
          additionalProperties:
            type: integer
            minimum: 0
          propertyNames:
            type: string
        horizon:
          type: integer
          description: The steps that it forecasts by default.
          minimum: 0
        lags:
          type:
          - array
          - 'null'
          items:
            type: integer
            minimum: 0
          description: Null for the automatic model, whose parts have their own.
        seasonality:
          type: array
          items:
            type: integer
            minimum: 0
          description: The periods of its cycles, in steps.
        log:
          type: boolean
          description: Whether logarithms are modelled.
        floor:
          type:
          - number
          - 'null'
          format: double
          description: The least forecast, if there is a limit.
        cap:
          type:
          - number
          - 'null'
          format: double
          description: The greatest forecast, if there is a limit.
        parts:
          type: array
          items:
            $ref: '#/components/schemas/ModelPart'
          description: The networks whose forecasts are averaged.
        backtest:
          anyOf:
          - $ref: '#/components/schemas/BacktestWindows'
            description: Null for a forecast in one call, which has none.
          - type: 'null'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: What to know about the training.
    ModelWeights:
      description: 'One key''s networks and scaling: enough to compute a specified network''s forecast by hand.'
      type: object
      required:
      - key
      - seasons
      - covariates
      properties:
        window:
          $ref: '#/components/schemas/LagWindow'
        guard:
          $ref: '#/components/schemas/Guard'
        networks:
          type: array
          items:
            $ref: '#/components/schemas/NetworkWeights'
          description: Their outputs are averaged.
        key:
          type: string
          description: Empty unless the series has keys.
        scaling:
          anyOf:
          - $ref: '#/components/schemas/Scaling'
            description: Null for the automatic model, which scales and adjusts the series afresh for each forecast.
          - type: 'null'
        seasons:
          type: array
          items:
            type: array
            items:
              type: number
              format: float
          description: Each seasonal profile, scaled, from the phase of the first value trained on.
        covariates:
          type: array
          items:
            $ref: '#/components/schemas/CovariateWeights'
          description: The inputs that follow the lags.
        shared:
          anyOf:
          - $ref: '#/components/schemas/RecursiveWeights'
            description: The network for all the cells of a map, if there is one.
          - type: 'null'
    NestedBacktest:
      type: object
      required:
      - horizon
      - windows
      - refit
      - metrics
      - baselines
      - warnings
      - rows
      properties:
        horizon:
          type: integer
          description: Steps in each window.
          minimum: 0
        windows:
          type: integer
          description: How many windows there are.
          minimum: 0
        step:
          type: integer
          description: Steps from one window's start to the next. Absent if the model is from a release that had no such option.
          minimum: 0
        refit:
          type: boolean
          description: Whether each window has a fit of its own, or all share the one made before the first.
        metrics:
          $ref: '#/components/schemas/Metrics'
          description: The model's.
        baselines:
          $ref: '#/components/schemas/BaselineMetrics'
          description: What the model has to beat.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Where the backtest says less about the served model than it seems to.
        keys:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/KeyScores'
          description: Only for a keyed series.
        rows:
          type: array
          items:
            $ref: '#/components/schemas/ForecastRow'
    NetworkList:
      type: object
      required:
      - networks
      properties:
        networks:
          type: array
          items:
            $ref: '#/components/schemas/Network'
        next:
          type:
          - string
          - 'null'
          description: The `after` of the next page.
    NetworkWeights:
      type: object
      description: A network's weights. A layer gives `activation(weights · x + biases)`, where `x` is the layer before it.
      required:
      - layers
      properties:
        layers:
          type: array
          items:
            $ref: '#/components/schemas/LayerWeights'
          description: The hidden layers, then the output layer.
        skip:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: number
              format: float
          description: 'A row for each output: `skip · inputs` is added to the last layer before its activation.'
    OneCallReply:
      type: object
      required:
      - warnings
      - errors
      - totals
      - series
      - model
      - forecast
      properties:
        frequency:
          type:
          - string
          - 'null'
          description: An ISO 8601 duration, or null for a series with no timestamps.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        errors:
          type: array
          items:
            $ref: '#/components/schemas/KeyError'
          description: The keys that have no forecast, and why.
        totals:
          type: array
          items:
            $ref: '#/components/schemas/ForecastTotal'
          description: One for each key.
        crossings:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/KeyCrossing'
          description: 'With a `threshold`: one for each key.'
        series:
          $ref: '#/components/schemas/SeriesSummary'
          description: How the body was read.
        model:
          $ref: '#/components/schemas/ModelSummary'
          description: The model that was fitted for this reply.
        backtest:
          anyOf:
          - $ref: '#/components/schemas/NestedBacktest'
            description: If any `backtest` option was given.
          - type: 'null'
        forecast:
          type: array
          items:
            $ref: '#/components/schemas/ForecastRow'
    Point:
      type: object
      required:
      - index
      properties:
        key:
          type:
          - string
          - 'null'
          description: Only in a keyed series.
        index:
          type: integer
          description: The position in the series, from 1.
          minimum: 0
        timestamp:
          type:
          - string
          - 'null'
        value:
          type:
          - number
          - 'null'
          format: double
          description: Null where it is missing.
        covariates:
          type: object
          description: A number, a category or null for each, if the series has any.
    PointList:
      type: object
      required:
      - points
      properties:
        points:
          type: array
          items:
            $ref: '#/components/schemas/Point'
        next:
          type:
          - string
          - 'null'
          description: The `after` of the next page.
    Prediction:
      type: object
      description: What a network gives for one row.
      required:
      - value
      properties:
        value:
          description: A number, or the likeliest class as the target column gave it.
        scores:
          type:
          - object
          - 'null'
          description: By class. They sum to 1.
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Cells that training never saw the like of.
    Predictions:
      type: object
      required:
      - network
      - version
      - predictions
      properties:
        network:
          type: string
        version:
          type: integer
          format: int64
        predictions:
          type: array
          items:
            $ref: '#/components/schemas/Prediction'
          description: One for each row, in order.
    Preview:
      type: object
      description: The table that was found in a file, for whoever sent it to check.
      required:
      - columns
      - rows
      properties:
        columns:
          type: array
          items:
            $ref: '#/components/schemas/PreviewColumn'
          description: The first 200, in order.
        rows:
          type: array
          items:
            type: array
            items:
              type: string
          description: The first rows of data as the file has them, with a cell for each of `columns`.
    PreviewColumn:
      type: object
      description: A column, and what it was used for.
      required:
      - name
      - role
      properties:
        name:
          type: string
          description: As options name it.
        role:
          $ref: '#/components/schemas/ColumnRole'
          description: In a refusal, as far as it was settled.
        guess:
          anyOf:
          - $ref: '#/components/schemas/ColumnRole'
            description: What an unused column could be, if anything.
          - type: 'null'
    Problem:
      type: object
      required:
      - type
      - title
      - status
      - code
      - detail
      properties:
        type:
          type: string
          description: Always `about:blank`; `code` tells problems apart.
        title:
          type: string
        status:
          type: integer
          format: int32
          minimum: 0
        code:
          type: string
          description: Stable, for programs.
        detail:
          type: string
          description: Names the field, row, column or limit, and says what to do.
        choices:
          type: array
          items:
            $ref: '#/components/schemas/Choice'
          description: Options that would settle an ambiguity.
        preview:
          anyOf:
          - $ref: '#/components/schemas/Preview'
            description: The table that was refused, if one was found.
          - type: 'null'
    PrometheusError:
      type: object
      description: As in Prometheus's HTTP API.
      required:
      - status
      - errorType
      - error
      properties:
        status:
          type: string
        errorType:
          type: string
        error:
          type: string
    PrometheusSuccess:
      type: object
      description: As in Prometheus's HTTP API.
      required:
      - status
      properties:
        status:
          type: string
        warnings:
          type: array
          items:
            type: string
        data: {}
    PullStatus:
      type: object
      description: How a series that is a query is doing.
      required:
      - current
      properties:
        until:
          type:
          - string
          - 'null'
          description: The latest step that Prometheus has answered for, even if with nothing.
        current:
          type: boolean
          description: False while history is being filled in, and after a failure.
        error:
          type:
          - string
          - 'null'
          description: Why the last pull failed. It is tried again until it works.
    Reading:
      type: object
      description: How the upload was read. An append is read the same way where it leaves something open.
      required:
      - format
      - rows
      - skipped_rows
      - layout
      - columns
      - time
      - snap
      - duplicates
      - gaps
      properties:
        format:
          $ref: '#/components/schemas/Container'
          description: The kind of file.
        encoding:
          type:
          - string
          - 'null'
          description: The text's encoding.
        separator:
          anyOf:
          - $ref: '#/components/schemas/Separator'
            description: What stood between the fields.
          - type: 'null'
        sheet:
          type:
          - string
          - 'null'
          description: The workbook's sheet.
        header_row:
          type:
          - integer
          - 'null'
          format: int64
          description: The row that names the columns, from 1.
          minimum: 0
        rows:
          type: integer
          format: int64
          description: Rows of data.
          minimum: 0
        skipped_rows:
          type: integer
          format: int64
          description: Titles, totals, footnotes and the like.
          minimum: 0
        layout:
          $ref: '#/components/schemas/Layout'
          description: How keys and periods were laid out.
        columns:
          type: array
          items:
            type: string
          description: Every column, in order. Empty when the periods are columns.
        unused:
          type: array
          items:
            type: string
          description: Those that were left out.
        time:
          type: array
          items:
            type: string
          description: The columns that the stamps came from.
        value:
          type:
          - string
          - 'null'
          description: The column that the values came from, or `*` for several.
        date_format:
          type:
          - string
          - 'null'
          description: '`ymd`, `dmy`, `mdy`, `epoch_s`, `excel` and so on: a value for the option of that name.'
        timezone:
          type:
          - string
          - 'null'
          description: The zone, if it has a name.
        decimal:
          anyOf:
          - $ref: '#/components/schemas/DecimalMark'
            description: The decimal mark, if the numbers showed one.
          - type: 'null'
        missing:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Further marks of a missing value; null unless the option was given.
        snap:
          $ref: '#/components/schemas/Snap'
          description: How stamps were put on steps.
        duplicates:
          $ref: '#/components/schemas/Duplicates'
          description: What becomes of rows that share a step.
        gaps:
          $ref: '#/components/schemas/Gaps'
          description: What a step with no row means.
        keep:
          type:
          - string
          - 'null'
          description: 'An ISO 8601 duration: points this much older than the latest are dropped. Absent unless the option was given.'
        preview:
          anyOf:
          - $ref: '#/components/schemas/Preview'
            description: Only in the reply to the upload itself, since the cells of unused columns are not stored.
          - type: 'null'
    RecursiveWeights:
      type: object
      required:
      - window
      - guard
      - networks
      properties:
        window:
          $ref: '#/components/schemas/LagWindow'
        guard:
          $ref: '#/components/schemas/Guard'
        networks:
          type: array
          items:
            $ref: '#/components/schemas/NetworkWeights'
          description: Their outputs are averaged.
    RowTime:
      description: A row's timestamp, or its index if it has none.
      anyOf:
      - type: string
      - type: integer
        minimum: 0
    Scaling:
      type: object
      description: Maps values to the scale on which they are modelled, and back.
      required:
      - centre
      - unit
      properties:
        log:
          anyOf:
          - $ref: '#/components/schemas/Log'
          - type: 'null'
        centre:
          type: number
          format: double
        unit:
          type: number
          format: double
    Schedule:
      type: string
      description: How evolution takes turns with back-propagation.
      enum:
      - ga_then_bp
      - bp_then_ga
      - interleaved
      - ga_only
    ScorecardReply:
      type: object
      required:
      - horizon
      - windows
      - refit
      - metrics
      - baselines
      - warnings
      - rows
      - versions
      properties:
        model:
          type: string
        version:
          type: integer
          format: int64
        horizon:
          type: integer
          description: Steps in each window.
          minimum: 0
        windows:
          type: integer
          description: How many windows there are.
          minimum: 0
        step:
          type: integer
          description: Steps from one window's start to the next. Absent if the model is from a release that had no such option.
          minimum: 0
        refit:
          type: boolean
          description: Whether each window has a fit of its own, or all share the one made before the first.
        metrics:
          $ref: '#/components/schemas/Metrics'
          description: The model's.
        baselines:
          $ref: '#/components/schemas/BaselineMetrics'
          description: What the model has to beat.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Where the backtest says less about the served model than it seems to.
        keys:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/KeyScores'
          description: Only for a keyed series.
        series:
          anyOf:
          - $ref: '#/components/schemas/SeriesSummary'
            description: How the body was read, in a backtest in one call.
          - type: 'null'
        rows:
          type: array
          items:
            $ref: '#/components/schemas/ForecastRow'
        versions:
          type: array
          items:
            type: integer
            format: int64
          description: Those whose forecasts are kept.
    SearchCandidate:
      type: object
      description: A structure that the search tried.
      required:
      - hidden
      properties:
        hidden:
          type: array
          items:
            type: integer
            minimum: 0
          description: The units in each hidden layer.
        learning_rate:
          type:
          - array
          - 'null'
          items:
            type: number
            format: float
          description: Null for a trainer that has none.
        validation_loss:
          type:
          - number
          - 'null'
          format: float
          description: Null if its training diverged.
    SecondMethod:
      type: object
      required:
      - method
      - scores
      properties:
        method:
          $ref: '#/components/schemas/SecondMethodName'
        scores:
          $ref: '#/components/schemas/TableScores'
        equations:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/LinearEquation'
          description: 'For linear regression: one, or one for each class.'
        evidence:
          anyOf:
          - $ref: '#/components/schemas/WeightsOfEvidence'
          - type: 'null'
    SecondMethodName:
      type: string
      enum:
      - linear_regression
      - weights_of_evidence
    Separator:
      type: string
      description: What stands between the fields of delimited text.
      enum:
      - comma
      - semicolon
      - tab
      - pipe
      - space
      - colon
      - none
    SeriesInfo:
      description: A name, and the summary that was stored under it.
      type: object
      required:
      - length
      - points
      - missing
      - keys
      - broken_keys
      - by
      - covariates
      - past_covariates
      - read
      - warnings
      - name
      properties:
        length:
          type: integer
          format: int64
          description: Steps from the first row to the last value, gaps included.
          minimum: 0
        points:
          type: integer
          format: int64
          description: Steps of all keys together, gaps included.
          minimum: 0
        missing:
          type: integer
          format: int64
          description: How many of those have no value.
          minimum: 0
        start:
          type:
          - string
          - 'null'
          description: The first stamp.
        end:
          type:
          - string
          - 'null'
          description: The stamp of the latest value.
        frequency:
          type:
          - string
          - 'null'
          description: An ISO 8601 duration.
        weekdays:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The days of a working week.
        keys:
          type: integer
          format: int64
          description: How many series this one holds.
          minimum: 0
        broken_keys:
          type: integer
          format: int64
          description: Keys that cannot be forecast. A forecast gives the error of each.
          minimum: 0
        by:
          type: array
          items:
            type: string
          description: The columns that tell keys apart.
        covariates:
          type: array
          items:
            type: string
          description: Those that are known ahead.
        past_covariates:
          type: array
          items:
            type: string
          description: Those that are not.
        unit:
          type:
          - string
          - 'null'
          description: The unit that the values were written with.
        read:
          $ref: '#/components/schemas/Reading'
          description: How the upload was read.
        column_count:
          type:
          - integer
          - 'null'
          format: int64
          description: How many columns there were, if too many for `read` to name them all.
          minimum: 0
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: What was left out or assumed.
        name:
          type: string
        query:
          type:
          - string
          - 'null'
          description: The PromQL that it is pulled by, if any.
        pull:
          anyOf:
          - $ref: '#/components/schemas/PullStatus'
            description: Only with `query`.
          - type: 'null'
    SeriesList:
      type: object
      required:
      - series
      properties:
        series:
          type: array
          items:
            $ref: '#/components/schemas/SeriesInfo'
        next:
          type:
          - string
          - 'null'
          description: The `after` of the next page.
    SeriesSummary:
      type: object
      description: A series' extent, and how it was read.
      required:
      - length
      - points
      - missing
      - keys
      - broken_keys
      - by
      - covariates
      - past_covariates
      - read
      - warnings
      properties:
        length:
          type: integer
          format: int64
          description: Steps from the first row to the last value, gaps included.
          minimum: 0
        points:
          type: integer
          format: int64
          description: Steps of all keys together, gaps included.
          minimum: 0
        missing:
          type: integer
          format: int64
          description: How many of those have no value.
          minimum: 0
        start:
          type:
          - string
          - 'null'
          description: The first stamp.
        end:
          type:
          - string
          - 'null'
          description: The stamp of the latest value.
        frequency:
          type:
          - string
          - 'null'
          description: An ISO 8601 duration.
        weekdays:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The days of a working week.
        keys:
          type: integer
          format: int64
          description: How many series this one holds.
          minimum: 0
        broken_keys:
          type: integer
          format: int64
          description: Keys that cannot be forecast. A forecast gives the error of each.
          minimum: 0
        by:
          type: array
          items:
            type: string
          description: The columns that tell keys apart.
        covariates:
          type: array
          items:
            type: string
          description: Those that are known ahead.
        past_covariates:
          type: array
          items:
            type: string
          description: Those that are not.
        unit:
          type:
          - string
          - 'null'
          description: The unit that the values were written with.
        read:
          $ref: '#/components/schemas/Reading'
          description: How the upload was read.
        column_count:
          type:
          - integer
          - 'null'
          format: int64
          description: How many columns there were, if too many for `read` to name them all.
          minimum: 0
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: What was left out or assumed.
    Snap:
      type: string
      description: How stamps were put on the calendar's steps.
      enum:
      - exact
      - nearest
      - period
    Status:
      type: string
      description: Of the latest training.
      enum:
      - queued
      - training
      - ready
      - failed
      - canceled
    StopReason:
      type: string
      description: Why a training stopped.
      enum:
      - goal
      - epochs
      - patience
      - converged
    TableInput:
      type: object
      description: One of a network's inputs. It is 0 for a missing cell unless it is the one that marks those.
      required:
      - column
      properties:
        column:
          type: string
        scaling:
          anyOf:
          - $ref: '#/components/schemas/ColumnScaling'
            description: For a number.
          - type: 'null'
        equals:
          type:
          - string
          - 'null'
          description: For an input that is 1 where the cell is this text. The empty text marks missing cells.
    TableReport:
      type: object
      description: 'How the network does beside a second method: on the held-out rows, or with none of those on the training rows.'
      required:
      - training_rows
      - held_out_rows
      - scores
      properties:
        training_rows:
          type: integer
          minimum: 0
        held_out_rows:
          type: integer
          minimum: 0
        scores:
          $ref: '#/components/schemas/TableScores'
        second_method:
          anyOf:
          - $ref: '#/components/schemas/SecondMethod'
          - type: 'null'
    TableScores:
      type: object
      description: The first three are for classes and the rest for a number; the others are null.
      properties:
        accuracy:
          type:
          - number
          - 'null'
          format: double
        confusion:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: integer
              minimum: 0
          description: Counts, with a row for each true class and a column for each predicted one, in the order of `classes`.
        auc:
          type:
          - number
          - 'null'
          format: double
          description: 'For two classes: the chance that a row of the second outscores a row of the first.'
        mae:
          type:
          - number
          - 'null'
          format: double
        rmse:
          type:
          - number
          - 'null'
          format: double
        r_squared:
          type:
          - number
          - 'null'
          format: double
    TableWeights:
      type: object
      description: 'All that a prediction is computed from: the mean of the networks'' outputs on `inputs`.'
      required:
      - inputs
      - networks
      properties:
        inputs:
          type: array
          items:
            $ref: '#/components/schemas/TableInput'
          description: In the order that the networks read them.
        networks:
          type: array
          items:
            $ref: '#/components/schemas/NetworkWeights'
          description: Their outputs are averaged.
        output:
          anyOf:
          - $ref: '#/components/schemas/ColumnScaling'
            description: 'For a number: the value is `center + scale * output`.'
          - type: 'null'
        classes:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The class of each output. The scores are the outputs, raised to 0 if negative, over their sum.
    Task:
      type: string
      description: What a network on a table gives.
      enum:
      - classify
      - regress
    Trainer:
      type: object
      description: A trainer's settings, given or chosen. Those that the algorithm does not use are null.
      required:
      - algorithm
      - epochs
      - goal
      - validation
      - decay
      properties:
        algorithm:
          $ref: '#/components/schemas/Algorithm'
          description: How the weights are found.
        epochs:
          type: integer
          description: The most passes over the rows; for `genetic`, generations.
          minimum: 0
        goal:
          type: number
          format: float
          description: Training stops at this loss. Zero for no goal.
        patience:
          type:
          - integer
          - 'null'
          description: Training stops after this many epochs with no gain.
          minimum: 0
        validation:
          type: number
          format: float
          description: The fraction of the rows, the last ones, that `patience` watches and that are not trained on.
        decay:
          type: number
          format: float
          description: The L2 penalty, as a multiple of the errors' variance. For `bayesian`, where its estimate starts.
        learning_rate:
          type:
          - array
          - 'null'
          items:
            type: number
            format: float
          description: One for all layers, or one for each.
        momentum:
          type:
          - number
          - 'null'
          format: float
          description: The part of each step that carries into the next.
        batch_size:
          type:
          - integer
          - 'null'
          description: Rows for each step.
          minimum: 0
        damping:
          type:
          - number
          - 'null'
          format: float
          description: Where Levenberg–Marquardt's damping starts.
        genetic:
          anyOf:
          - $ref: '#/components/schemas/Genetic'
            description: The settings that only `genetic` has.
          - type: 'null'
    Warning:
      type: object
      description: Something the user should know about an answer that was still given.
      required:
      - code
      - message
      properties:
        code:
          type: string
          description: Stable, for programs.
        message:
          type: string
          description: For people.
    WeightsOfEvidence:
      type: object
      required:
      - class
      - prior_log_odds
      - patterns
      properties:
        class:
          type: string
          description: The class that the weights speak for.
        prior_log_odds:
          type: number
          format: double
        patterns:
          type: array
          items:
            $ref: '#/components/schemas/EvidencePattern'
    GivenOptions:
      type: object
      description: The options of the latest training, as they were given.
    Model:
      type: object
      required:
      - name
      - status
      - progress
      - options
      - warnings
      properties:
        name:
          type: string
        series:
          type:
          - string
          - 'null'
          description: Absent for a network on a table.
        status:
          $ref: '#/components/schemas/Status'
        progress:
          type: number
          format: double
          maximum: 1
          minimum: 0
        version:
          type:
          - integer
          - 'null'
          format: int64
          description: The version that serves.
        error:
          type:
          - string
          - 'null'
          description: Why the latest training failed.
        error_code:
          type:
          - string
          - 'null'
        options:
          $ref: '#/components/schemas/GivenOptions'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        live_loss:
          type:
          - array
          - 'null'
          items:
            type: number
            format: float
          description: The loss curve so far, while training.
        hidden:
          type: array
          items:
            type: integer
            minimum: 0
          description: The units in each hidden layer.
        activation:
          $ref: '#/components/schemas/Activation'
          description: Of the hidden layers.
        output_activation:
          $ref: '#/components/schemas/Activation'
          description: Of the last layer.
        steepness:
          type: number
          format: float
          description: Of every sigmoid.
        trainer:
          $ref: '#/components/schemas/Trainer'
          description: How the weights were found.
        repeats:
          type: integer
          description: How many networks are averaged.
          minimum: 0
        seed:
          type: integer
          format: int64
          description: What the first weights were drawn from.
          minimum: 0
        loss:
          type: number
          format: float
          description: The mean squared error of the scaled targets, or the mean cross-entropy, on the training rows.
        validation_loss:
          type:
          - number
          - 'null'
          format: float
          description: The same on the rows held back, if any were.
        epochs_run:
          type: integer
          description: For `genetic`, generations and back-propagation stages.
          minimum: 0
        stop_reason:
          anyOf:
          - $ref: '#/components/schemas/StopReason'
            description: Null if none was trained.
          - type: 'null'
        loss_curve:
          type: array
          items:
            type: number
            format: float
          description: The training loss after every `loss_curve_step` epochs.
        loss_curve_step:
          type: integer
          description: The epochs between two points of the curve.
          minimum: 0
        gradient_check:
          anyOf:
          - $ref: '#/components/schemas/GradientCheck'
            description: Null unless `check_gradient` was given.
          - type: 'null'
        search:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/SearchCandidate'
          description: What `hidden=search` tried, the best first.
        method:
          type: string
          description: '`automatic` or `network`, or the fallback that most keys took: `prior`, `constant` or `last_value`.'
        methods:
          type: object
          description: How many keys each method forecasts.
          additionalProperties:
            type: integer
            minimum: 0
          propertyNames:
            type: string
        horizon:
          type: integer
          description: The steps that it forecasts by default.
          minimum: 0
        lags:
          type:
          - array
          - 'null'
          items:
            type: integer
            minimum: 0
          description: Null for the automatic model, whose parts have their own.
        seasonality:
          type: array
          items:
            type: integer
            minimum: 0
          description: The periods of its cycles, in steps.
        log:
          type: boolean
          description: Whether logarithms are modelled.
        floor:
          type:
          - number
          - 'null'
          format: double
          description: The least forecast, if there is a limit.
        cap:
          type:
          - number
          - 'null'
          format: double
          description: The greatest forecast, if there is a limit.
        parts:
          type: array
          items:
            $ref: '#/components/schemas/ModelPart'
          description: The networks whose forecasts are averaged.
        backtest:
          anyOf:
          - $ref: '#/components/schemas/BacktestWindows'
            description: Null for a forecast in one call, which has none.
          - type: 'null'
    Network:
      type: object
      required:
      - name
      - status
      - progress
      - options
      - warnings
      properties:
        name:
          type: string
        series:
          type:
          - string
          - 'null'
          description: Absent for a network on a table.
        status:
          $ref: '#/components/schemas/Status'
        progress:
          type: number
          format: double
          maximum: 1
          minimum: 0
        version:
          type:
          - integer
          - 'null'
          format: int64
          description: The version that serves.
        error:
          type:
          - string
          - 'null'
          description: Why the latest training failed.
        error_code:
          type:
          - string
          - 'null'
        options:
          $ref: '#/components/schemas/GivenOptions'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        live_loss:
          type:
          - array
          - 'null'
          items:
            type: number
            format: float
          description: The loss curve so far, while training.
        hidden:
          type: array
          items:
            type: integer
            minimum: 0
          description: The units in each hidden layer.
        activation:
          $ref: '#/components/schemas/Activation'
          description: Of the hidden layers.
        output_activation:
          $ref: '#/components/schemas/Activation'
          description: Of the last layer.
        steepness:
          type: number
          format: float
          description: Of every sigmoid.
        trainer:
          $ref: '#/components/schemas/Trainer'
          description: How the weights were found.
        repeats:
          type: integer
          description: How many networks are averaged.
          minimum: 0
        seed:
          type: integer
          format: int64
          description: What the first weights were drawn from.
          minimum: 0
        loss:
          type: number
          format: float
          description: The mean squared error of the scaled targets, or the mean cross-entropy, on the training rows.
        validation_loss:
          type:
          - number
          - 'null'
          format: float
          description: The same on the rows held back, if any were.
        epochs_run:
          type: integer
          description: For `genetic`, generations and back-propagation stages.
          minimum: 0
        stop_reason:
          $ref: '#/components/schemas/StopReason'
          description: Why it ran no further.
        loss_curve:
          type: array
          items:
            type: number
            format: float
          description: The training loss after every `loss_curve_step` epochs.
        loss_curve_step:
          type: integer
          description: The epochs between two points of the curve.
          minimum: 0
        gradient_check:
          anyOf:
          - $ref: '#/components/schemas/GradientCheck'
            description: Null unless `check_gradient` was given.
          - type: 'null'
        search:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/SearchCandidate'
          description: What `hidden=search` tried, the best first.
        target:
          type: string
          description: The column that it predicts.
        task:
          $ref: '#/components/schemas/Task'
          description: Whether it gives classes or numbers.
        classes:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Null for a number.
        features:
          type: array
          items:
            type: string
          description: The columns that it reads.
        report:
          $ref: '#/components/schemas/TableReport'
          description: How well it does.
    NameOptions:
      type: object
      properties:
        name:
          type: string
          pattern: ^[A-Za-z0-9_.-]{1,128}$
          description: Letters, digits, `_`, `-` and `.`; generated when absent
    SeriesOptions:
      type: object
      properties:
        covariates:
          type:
          - array
          - string
          items:
            type: string
          description: Columns known ahead; rows after the last value give their future
        past_covariates:
          type:
          - array
          - string
          items:
            type: string
          description: Columns that are not known ahead
        categorical:
          type:
          - array
          - string
          items:
            type: string
          description: Covariates whose numbers are labels and not amounts
        gaps:
          type: string
          enum:
          - missing
          - zero
          description: What a step with no row means; `missing` by default
        keep:
          type: string
          description: 'A duration such as `90d`: points that much older than the latest are dropped'
    RowOptions:
      type: object
      properties:
        time:
          type:
          - array
          - string
          items:
            type: string
          description: The column of the stamps, or `none`; found when only one fits
        value:
          type:
          - array
          - string
          items:
            type: string
          description: The column to forecast; found when only one fits. `*` makes each numeric column a key
        by:
          type:
          - array
          - string
          items:
            type: string
          description: The columns that tell many series apart, such as store and product
        layout:
          type: string
          enum:
          - long
          - wide
          description: '`wide` is one series a row; inferred when absent'
        start:
          type: string
          description: The stamp of the first value, for data that has none
        frequency:
          type: string
          description: An ISO 8601 duration, or `hourly` to `yearly`; inferred when absent
        timezone:
          type: string
          description: The zone of stamps that have none, such as `Europe/Paris`
        date_format:
          type: string
          description: 'For dates that read in two ways: `dmy`, `mdy`, `ymd`, `epoch_s` and others'
        duplicates:
          type: string
          enum:
          - error
          - sum
          - mean
          - last
          - max
          - min
          description: For rows that share a stamp; `error` by default
    MissingOptions:
      type: object
      properties:
        missing:
          type:
          - array
          - string
          items:
            type: string
          description: Further marks of a missing value; `none` says that numbers such as -999 are real
    PullOptions:
      type: object
      properties:
        query:
          type: string
          description: 'PromQL, with `frequency` and `keep`, in place of data: the server pulls it from its Prometheus at each step'
    AppendOptions:
      type: object
      properties:
        key:
          type: string
          description: The key that the points belong to, if their rows do not say
    SourceOptions:
      type: object
      properties:
        series:
          type: string
          pattern: ^[A-Za-z0-9_.-]{1,128}$
          description: The series to train on; required
    TrainingOptions:
      type: object
      properties:
        retrain:
          type: string
          description: 'Train again this often when new points have come: `PT15M`, `6h`, `daily`, or `none`'
    ModelOptions:
      type: object
      properties:
        horizon:
          type:
          - number
          - string
          description: Steps to forecast, or a duration such as `13w`. By default a season (two for days), or 10
        lags:
          type:
          - array
          - number
          - string
          items:
            type: number
          description: A count such as `3`, for the last three, or a list such as `1,2,24`
        seasonality:
          type:
          - array
          - number
          - string
          items:
            type: number
          description: '`auto`, `none`, or periods such as `24,168`'
        holidays:
          type:
          - array
          - string
          items:
            type: string
          description: Countries or regions whose public holidays to learn from, such as `DE` or `US-CA`
        exclude:
          type:
          - array
          - string
          items:
            type: string
          description: Stretches to treat as unknown, such as `2024-06-29/2024-07-18`; both ends are included
        floor:
          type:
          - number
          - string
          description: The least forecast, or `none`; 0 for data with no negatives, bar temperatures
        cap:
          type:
          - number
          - string
          description: The greatest forecast, or `none`; 100 for a per cent that has stayed within it
        grid:
          type:
          - array
          - string
          items:
            type: string
          description: The `by` columns that are a map's row and column, so that cells read their neighbours
    ThresholdOptions:
      type: object
      properties:
        threshold:
          type: number
          description: 'Adds `crossings`: when each key is expected to reach this value'
        crossing:
          type: string
          enum:
          - up
          - down
          description: Whether `threshold` is reached from below or from above; by default from where the history began
    BacktestOptions:
      type: object
      properties:
        backtest:
          properties:
            horizon:
              type:
              - number
              - string
              description: Steps in each backtest window, or a duration
            windows:
              type: integer
              minimum: 0
              description: Windows, of which the last ends at the last point; up to 4 by default
            step:
              type:
              - number
              - string
              description: Steps from one window's start to the next, or a duration; by default a window's length
            refit:
              type: boolean
              description: '`false` fits once, on what precedes the first window'
    NetworkOptions:
      type: object
      properties:
        hidden:
          type:
          - array
          - number
          - string
          items:
            type: number
          description: Layer sizes such as `16,8`; `none` for a linear model; or `search`
        activation:
          type: string
          enum:
          - tanh
          - sigmoid
          - relu
          - linear
          - tansig
          - logsig
          - purelin
          description: Of the hidden layers; `tanh` by default
        output_activation:
          type: string
          enum:
          - tanh
          - sigmoid
          - relu
          - linear
          - tansig
          - logsig
          - purelin
          description: '`linear` by default'
        steepness:
          type: number
          description: The sigmoid's; 1 by default
        repeats:
          type: integer
          minimum: 1
          description: Networks to average
        seed:
          type: integer
          minimum: 0
          description: The same data, options and seed give the same numbers
        check_gradient:
          type: boolean
          description: Compare back-propagation with central differences
    TrainerOptions:
      type: object
      properties:
        trainer:
          properties:
            algorithm:
              type: string
              enum:
              - lm
              - bayesian
              - adam
              - batch
              - online
              - genetic
              - perceptron
              description: How the weights are found
            epochs:
              type: integer
              minimum: 1
              description: The most epochs, or generations
            goal:
              type: number
              description: Stop at this mean squared error
            patience:
              type: integer
              minimum: 1
              description: Stop after this many epochs with no better validation error
            validation:
              type: number
              description: The share of the data kept for early stopping
            decay:
              type: number
              description: L2 weight decay, which spares biases
            learning_rate:
              type:
              - array
              - number
              - string
              items:
                type: number
              description: One rate, or one for each layer
            momentum:
              type: number
              description: For `batch` and `online`
            batch_size:
              type: integer
              minimum: 1
              description: For `adam`
            damping:
              type: number
              description: The first damping, for `lm` and `bayesian`
            schedule:
              type: string
              enum:
              - ga_then_bp
              - bp_then_ga
              - interleaved
              - ga_only
              description: How `genetic` takes turns with back-propagation
            population:
              type: integer
              minimum: 2
              description: For `genetic`
            crossover_rate:
              type: number
              description: For `genetic`
            mutation_rate:
              type: number
              description: For `genetic`
            stall_window:
              type: integer
              minimum: 1
              description: Generations with no gain, after which `genetic` raises its rates
            rounds:
              type: integer
              minimum: 1
              description: Turns of a `genetic` schedule that repeats
            backprop:
              type: string
              enum:
              - lm
              - bayesian
              - adam
              - batch
              - online
              description: The trainer that `genetic` takes turns with
            backprop_epochs:
              type: integer
              minimum: 1
              description: Its epochs in each turn
    AlertOptions:
      type: object
      properties:
        alert:
          properties:
            sensitivity:
              type: number
              description: 1 by default; 2 opens incidents on smaller departures, 0.5 only on larger ones, and 0 never
            direction:
              type: string
              enum:
              - up
              - down
              - both
              description: The side on which a departure opens an incident; `both` by default
            min_change:
              type:
              - number
              - string
              description: 'The least departure that opens one: a number in the series'' unit, or a share of what was expected, as `20%`'
            for:
              type: string
              description: How long trouble must go on before it opens one, such as `10m`
    ResetOptions:
      type: object
      properties:
        reset:
          type: boolean
          description: Start from the defaults, and not from the last training's options
    KeyOptions:
      type: object
      properties:
        key:
          type:
          - array
          - string
          items:
            type: string
          description: Only these keys
    CallOptions:
      type: object
      properties:
        name:
          type: string
          description: What the series is called, which may say that it is a temperature
        report:
          type: string
          enum:
          - forecast
          - backtest
          - keys
          description: 'What the rows are: the `forecast`, its `backtest`, or a row for each of its `keys`'
    ForecastOptions:
      type: object
      properties:
        level:
          type:
          - array
          - number
          - string
          items:
            type: number
          description: The bands' levels in per cent; `80,95` by default
        quantiles:
          type:
          - array
          - number
          - string
          items:
            type: number
          description: Probabilities such as `0.05,0.95`, which add the columns `q_0.05` and `q_0.95`
        origin:
          type: string
          enum:
          - shared
          - key
          description: '`shared` forecasts every key from the step after the series'' last value, and `key` each from its own'
        point:
          type: string
          enum:
          - auto
          - mean
          - median
          description: What `value` is. `auto` is the mean for counts and intermittent demand, and else the median
        explain:
          type: boolean
          description: Adds `baseline` and the effects of the calendar, holidays and each covariate, which add up to `value`
        horizon:
          type:
          - number
          - string
          description: Steps to forecast, or a duration such as `13w`. By default the model's, or as far as its plan goes
    SumOptions:
      type: object
      properties:
        group:
          type:
          - array
          - string
          items:
            type: string
          description: Some of the `by` columns, or `none` for the grand total. Rows are sums over the other columns
        per:
          type: string
          enum:
          - day
          - week
          - month
          - quarter
          - year
          - horizon
          description: Rows are sums over this period, stamped with its start. One that has begun includes its actuals
        aggregate:
          type: string
          enum:
          - sum
          - mean
          - max
          description: What a row of `per` is, if not the sum of its steps
    ForecastViewOptions:
      type: object
      properties:
        history:
          type: integer
          minimum: 0
          description: Past points to include, or past periods with `per`
    ViewOptions:
      type: object
      properties:
        from:
          type: string
          description: The first time to include, in epoch milliseconds or RFC 3339
        to:
          type: string
          description: The last time to include
    FormatOptions:
      type: object
      properties:
        format:
          type: string
          enum:
          - json
          - rows
          - csv
          - svg
          - table
          - xlsx
          - parquet
          description: '`rows` is the bare array, and `svg` a chart'
    KeyListOptions:
      type: object
      properties:
        limit:
          type: integer
          minimum: 1
          description: Keys to list. By default 100 as `json`, which has `next`, and all in any other format
        after:
          type: integer
          minimum: 0
          description: 'How many keys to pass over: the `next` of the page before'
    KeyChoice:
      type: object
      properties:
        sort:
          type: string
          description: '`key`, `total`, `wape`, `bias`, `baseline_wape`, `mae` or `flags`; a `-` in front puts the greatest first'
        search:
          type: string
          description: Only the keys that hold this text, in any case
        flag:
          type: string
          enum:
          - new
          - ended
          - failed
          - worse_than_baseline
          - recent_shift
          - stock_out
          description: Only the keys that have this flag
    TableOptions:
      type: object
      properties:
        target:
          type: string
          description: The column to predict
        features:
          type:
          - array
          - string
          items:
            type: string
          description: The columns to predict it from; all the others by default
        task:
          type: string
          enum:
          - classify
          - regress
          description: By default only a text or 0/1 target is classified
        loss:
          type: string
          enum:
          - cross_entropy
          - squared_error
          description: '`cross_entropy` or `squared_error`, for classification'
        test_fraction:
          type: number
          description: The share of the rows held out for the report
    Row:
      type: object
      description: A row's cells, by their columns' names
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
    basic:
      type: http
      scheme: basic
      description: The key as the password, with any user
    token:
      type: apiKey
      in: query
      name: token
      description: The read key only
  responses:
    Malformed:
      description: The body is not what it claims to be
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Unauthorized:
      description: The key is missing or wrong
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Forbidden:
      description: The read key may not do this, or the request comes from another web site
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    NotFound:
      description: There is no such series, model, network or key
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    TooSlow:
      description: The body came too slowly
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Conflict:
      description: The name is in use, or the resource is in no state for this
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    TooLarge:
      description: The request is over a limit, or could not fit in the server's memory
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    UnsupportedEncoding:
      description: The Content-Encoding is neither gzip nor zstd
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Invalid:
      description: An option or the data is wrong or ambiguous
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Busy:
      description: The queue or the server's memory is full; see Retry-After
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Unavailable:
      description: The database is full or out of reach; see Retry-After
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
  parameters:
    NameOptions.name:
      name: name
      in: query
      description: Letters, digits, `_`, `-` and `.`; generated when absent
      schema:
        type: string
        pattern: ^[A-Za-z0-9_.-]{1,128}$
    FileOptions.entry:
      name: entry
      in: query
      description: The file to read in a zip archive of several
      schema:
        type: string
    FileOptions.sheet:
      name: sheet
      in: query
      description: The sheet of a workbook
      schema:
        type: string
    FileOptions.json_path:
      name: json_path
      in: query
      description: The table to read in JSON that holds several, such as `data.prices`
      schema:
        type: string
    FileOptions.separator:
      name: separator
      in: query
      description: '`comma`, `semicolon`, `tab`, `pipe`, `space` or `none`; found when absent'
      schema:
        type: string
    FileOptions.decimal:
      name: decimal
      in: query
      description: The decimal mark, `point` or `comma`; found when absent
      schema:
        type: string
    FileOptions.encoding:
      name: encoding
      in: query
      description: The text encoding, such as `windows-1252`; found when absent
      schema:
        type: string
    FileOptions.header_row:
      name: header_row
      in: query
      description: The row that names the columns, from 1, which also picks one of several tables; 0 for none
      schema:
        type: integer
        minimum: 0
    SeriesOptions.covariates:
      name: covariates
      in: query
      description: Columns known ahead; rows after the last value give their future
      schema:
        type: string
    SeriesOptions.past_covariates:
      name: past_covariates
      in: query
      description: Columns that are not known ahead
      schema:
        type: string
    SeriesOptions.categorical:
      name: categorical
      in: query
      description: Covariates whose numbers are labels and not amounts
      schema:
        type: string
    SeriesOptions.gaps:
      name: gaps
      in: query
      description: What a step with no row means; `missing` by default
      schema:
        type: string
        enum:
        - missing
        - zero
    SeriesOptions.keep:
      name: keep
      in: query
      description: 'A duration such as `90d`: points that much older than the latest are dropped'
      schema:
        type: string
    RowOptions.time:
      name: time
      in: query
      description: The column of the stamps, or `none`; found when only one fits
      schema:
        type: string
    RowOptions.value:
      name: value
      in: query
      description: The column to forecast; found when only one fits. `*` makes each numeric column a key
      schema:
        type: string
    RowOptions.by:
      name: by
      in: query
      description: The columns that tell many series apart, such as store and product
      schema:
        type: string
    RowOptions.layout:
      name: layout
      in: query
      description: '`wide` is one series a row; inferred when absent'
      schema:
        type: string
        enum:
        - long
        - wide
    RowOptions.start:
      name: start
      in: query
      description: The stamp of the first value, for data that has none
      schema:
        type: string
    RowOptions.frequency:
      name: frequency
      in: query
      description: An ISO 8601 duration, or `hourly` to `yearly`; inferred when absent
      schema:
        type: string
    RowOptions.timezone:
      name: timezone
      in: query
      description: The zone of stamps that have none, such as `Europe/Paris`
      schema:
        type: string
    RowOptions.date_format:
      name: date_format
      in: query
      description: 'For dates that read in two ways: `dmy`, `mdy`, `ymd`, `epoch_s` and others'
      schema:
        type: string
    RowOptions.duplicates:
      name: duplicates
      in: query
      description: For rows that share a stamp; `error` by default
      schema:
        type: string
        enum:
        - error
        - sum
        - mean
        - last
        - max
        - min
    MissingOptions.missing:
      name: missing
      in: query
      description: Further marks of a missing value; `none` says that numbers such as -999 are real
      schema:
        type: string
    PullOptions.query:
      name: query
      in: query
      description: 'PromQL, with `frequency` and `keep`, in place of data: the server pulls it from its Prometheus at each step'
      schema:
        type: string
    PageOptions.limit:
      name: limit
      in: query
      description: 'Items in the page: 100 by default, 10,000 at most'
      schema:
        type: integer
        minimum: 1
    PageOptions.after:
      name: after
      in: query
      description: The `next` of the page before
      schema:
        type: string
    CascadeOptions.cascade:
      name: cascade
      in: query
      description: Delete the series' models too
      schema:
        type: boolean
    AppendOptions.key:
      name: key
      in: query
      description: The key that the points belong to, if their rows do not say
      schema:
        type: string
    PointOptions.limit:
      name: limit
      in: query
      description: 'Points in the page: 100,000 by default, a million at most'
      schema:
        type: integer
        minimum: 1
    PointOptions.after:
      name: after
      in: query
      description: The `next` of the page before
      schema:
        type: string
    PointOptions.key:
      name: key
      in: query
      description: Only this key
      schema:
        type: string
    PointOptions.last:
      name: last
      in: query
      description: Only this many of each key's latest points
      schema:
        type: integer
        minimum: 1
    PointOptions.ahead:
      name: ahead
      in: query
      description: Also this many of the steps after each key's last value, as far as its covariates go
      schema:
        type: integer
        minimum: 0
    RemovalOptions.key:
      name: key
      in: query
      description: Only this key's; with no range, the key itself
      schema:
        type: string
    RemovalOptions.from:
      name: from
      in: query
      description: The first stamp to delete, or the first `index` if the series has no stamps
      schema:
        type: string
    RemovalOptions.to:
      name: to
      in: query
      description: The last; a date includes its whole day
      schema:
        type: string
    SourceOptions.series:
      name: series
      in: query
      description: The series to train on; required
      schema:
        type: string
        pattern: ^[A-Za-z0-9_.-]{1,128}$
    TrainingOptions.retrain:
      name: retrain
      in: query
      description: 'Train again this often when new points have come: `PT15M`, `6h`, `daily`, or `none`'
      schema:
        type: string
    ModelOptions.horizon:
      name: horizon
      in: query
      description: Steps to forecast, or a duration such as `13w`. By default a season (two for days), or 10
      schema:
        type: string
    ModelOptions.lags:
      name: lags
      in: query
      description: A count such as `3`, for the last three, or a list such as `1,2,24`
      schema:
        type: string
    ModelOptions.seasonality:
      name: seasonality
      in: query
      description: '`auto`, `none`, or periods such as `24,168`'
      schema:
        type: string
    ModelOptions.holidays:
      name: holidays
      in: query
      description: Countries or regions whose public holidays to learn from, such as `DE` or `US-CA`
      schema:
        type: string
    ModelOptions.exclude:
      name: exclude
      in: query
      description: Stretches to treat as unknown, such as `2024-06-29/2024-07-18`; both ends are included
      schema:
        type: string
    ModelOptions.floor:
      name: floor
      in: query
      description: The least forecast, or `none`; 0 for data with no negatives, bar temperatures
      schema:
        type: string
    ModelOptions.cap:
      name: cap
      in: query
      description: The greatest forecast, or `none`; 100 for a per cent that has stayed within it
      schema:
        type: string
    ModelOptions.grid:
      name: grid
      in: query
      description: The `by` columns that are a map's row and column, so that cells read their neighbours
      schema:
        type: string
    ThresholdOptions.threshold:
      name: threshold
      in: query
      description: 'Adds `crossings`: when each key is expected to reach this value'
      schema:
        type: number
    ThresholdOptions.crossing:
      name: crossing
      in: query
      description: Whether `threshold` is reached from below or from above; by default from where the history began
      schema:
        type: string
        enum:
        - up
        - down
    BacktestOptions.backtest.horizon:
      name: backtest.horizon
      in: query
      description: Steps in each backtest window, or a duration
      schema:
        type: string
    BacktestOptions.backtest.windows:
      name: backtest.windows
      in: query
      description: Windows, of which the last ends at the last point; up to 4 by default
      schema:
        type: integer
        minimum: 0
    BacktestOptions.backtest.step:
      name: backtest.step
      in: query
      description: Steps from one window's start to the next, or a duration; by default a window's length
      schema:
        type: string
    BacktestOptions.backtest.refit:
      name: backtest.refit
      in: query
      description: '`false` fits once, on what precedes the first window'
      schema:
        type: boolean
    NetworkOptions.hidden:
      name: hidden
      in: query
      description: Layer sizes such as `16,8`; `none` for a linear model; or `search`
      schema:
        type: string
    NetworkOptions.activation:
      name: activation
      in: query
      description: Of the hidden layers; `tanh` by default
      schema:
        type: string
        enum:
        - tanh
        - sigmoid
        - relu
        - linear
        - tansig
        - logsig
        - purelin
    NetworkOptions.output_activation:
      name: output_activation
      in: query
      description: '`linear` by default'
      schema:
        type: string
        enum:
        - tanh
        - sigmoid
        - relu
        - linear
        - tansig
        - logsig
        - purelin
    NetworkOptions.steepness:
      name: steepness
      in: query
      description: The sigmoid's; 1 by default
      schema:
        type: number
    NetworkOptions.repeats:
      name: repeats
      in: query
      description: Networks to average
      schema:
        type: integer
        minimum: 1
    NetworkOptions.seed:
      name: seed
      in: query
      description: The same data, options and seed give the same numbers
      schema:
        type: integer
        minimum: 0
    NetworkOptions.check_gradient:
      name: check_gradient
      in: query
      description: Compare back-propagation with central differences
      schema:
        type: boolean
    TrainerOptions.trainer.algorithm:
      name: trainer.algorithm
      in: query
      description: How the weights are found
      schema:
        type: string
        enum:
        - lm
        - bayesian
        - adam
        - batch
        - online
        - genetic
        - perceptron
    TrainerOptions.trainer.epochs:
      name: trainer.epochs
      in: query
      description: The most epochs, or generations
      schema:
        type: integer
        minimum: 1
    TrainerOptions.trainer.goal:
      name: trainer.goal
      in: query
      description: Stop at this mean squared error
      schema:
        type: number
    TrainerOptions.trainer.patience:
      name: trainer.patience
      in: query
      description: Stop after this many epochs with no better validation error
      schema:
        type: integer
        minimum: 1
    TrainerOptions.trainer.validation:
      name: trainer.validation
      in: query
      description: The share of the data kept for early stopping
      schema:
        type: number
    TrainerOptions.trainer.decay:
      name: trainer.decay
      in: query
      description: L2 weight decay, which spares biases
      schema:
        type: number
    TrainerOptions.trainer.learning_rate:
      name: trainer.learning_rate
      in: query
      description: One rate, or one for each layer
      schema:
        type: string
    TrainerOptions.trainer.momentum:
      name: trainer.momentum
      in: query
      description: For `batch` and `online`
      schema:
        type: number
    TrainerOptions.trainer.batch_size:
      name: trainer.batch_size
      in: query
      description: For `adam`
      schema:
        type: integer
        minimum: 1
    TrainerOptions.trainer.damping:
      name: trainer.damping
      in: query
      description: The first damping, for `lm` and `bayesian`
      schema:
        type: number
    TrainerOptions.trainer.schedule:
      name: trainer.schedule
      in: query
      description: How `genetic` takes turns with back-propagation
      schema:
        type: string
        enum:
        - ga_then_bp
        - bp_then_ga
        - interleaved
        - ga_only
    TrainerOptions.trainer.population:
      name: trainer.population
      in: query
      description: For `genetic`
      schema:
        type: integer
        minimum: 2
    TrainerOptions.trainer.crossover_rate:
      name: trainer.crossover_rate
      in: query
      description: For `genetic`
      schema:
        type: number
    TrainerOptions.trainer.mutation_rate:
      name: trainer.mutation_rate
      in: query
      description: For `genetic`
      schema:
        type: number
    TrainerOptions.trainer.stall_window:
      name: trainer.stall_window
      in: query
      description: Generations with no gain, after which `genetic` raises its rates
      schema:
        type: integer
        minimum: 1
    TrainerOptions.trainer.rounds:
      name: trainer.rounds
      in: query
      description: Turns of a `genetic` schedule that repeats
      schema:
        type: integer
        minimum: 1
    TrainerOptions.trainer.backprop:
      name: trainer.backprop
      in: query
      description: The trainer that `genetic` takes turns with
      schema:
        type: string
        enum:
        - lm
        - bayesian
        - adam
        - batch
        - online
    TrainerOptions.trainer.backprop_epochs:
      name: trainer.backprop_epochs
      in: query
      description: Its epochs in each turn
      schema:
        type: integer
        minimum: 1
    AlertOptions.alert.sensitivity:
      name: alert.sensitivity
      in: query
      description: 1 by default; 2 opens incidents on smaller departures, 0.5 only on larger ones, and 0 never
      schema:
        type: number
    AlertOptions.alert.direction:
      name: alert.direction
      in: query
      description: The side on which a departure opens an incident; `both` by default
      schema:
        type: string
        enum:
        - up
        - down
        - both
    AlertOptions.alert.min_change:
      name: alert.min_change
      in: query
      description: 'The least departure that opens one: a number in the series'' unit, or a share of what was expected, as `20%`'
      schema:
        type: string
    AlertOptions.alert.for:
      name: alert.for
      in: query
      description: How long trouble must go on before it opens one, such as `10m`
      schema:
        type: string
    ResetOptions.reset:
      name: reset
      in: query
      description: Start from the defaults, and not from the last training's options
      schema:
        type: boolean
    KeyOptions.key:
      name: key
      in: query
      description: Only these keys
      schema:
        type: string
    CallOptions.name:
      name: name
      in: query
      description: What the series is called, which may say that it is a temperature
      schema:
        type: string
    CallOptions.report:
      name: report
      in: query
      description: 'What the rows are: the `forecast`, its `backtest`, or a row for each of its `keys`'
      schema:
        type: string
        enum:
        - forecast
        - backtest
        - keys
    ForecastOptions.level:
      name: level
      in: query
      description: The bands' levels in per cent; `80,95` by default
      schema:
        type: string
    ForecastOptions.quantiles:
      name: quantiles
      in: query
      description: Probabilities such as `0.05,0.95`, which add the columns `q_0.05` and `q_0.95`
      schema:
        type: string
    ForecastOptions.origin:
      name: origin
      in: query
      description: '`shared` forecasts every key from the step after the series'' last value, and `key` each from its own'
      schema:
        type: string
        enum:
        - shared
        - key
    ForecastOptions.point:
      name: point
      in: query
      description: What `value` is. `auto` is the mean for counts and intermittent demand, and else the median
      schema:
        type: string
        enum:
        - auto
        - mean
        - median
    ForecastOptions.explain:
      name: explain
      in: query
      description: Adds `baseline` and the effects of the calendar, holidays and each covariate, which add up to `value`
      schema:
        type: boolean
    SumOptions.group:
      name: group
      in: query
      description: Some of the `by` columns, or `none` for the grand total. Rows are sums over the other columns
      schema:
        type: string
    SumOptions.per:
      name: per
      in: query
      description: Rows are sums over this period, stamped with its start. One that has begun includes its actuals
      schema:
        type: string
        enum:
        - day
        - week
        - month
        - quarter
        - year
        - horizon
    SumOptions.aggregate:
      name: aggregate
      in: query
      description: What a row of `per` is, if not the sum of its steps
      schema:
        type: string
        enum:
        - sum
        - mean
        - max
    ForecastViewOptions.history:
      name: history
      in: query
      description: Past points to include, or past periods with `per`
      schema:
        type: integer
        minimum: 0
    ViewOptions.from:
      name: from
      in: query
      description: The first time to include, in epoch milliseconds or RFC 3339
      schema:
        type: string
    ViewOptions.to:
      name: to
      in: query
      description: The last time to include
      schema:
        type: string
    FormatOptions.format:
      name: format
      in: query
      description: '`rows` is the bare array, and `svg` a chart'
      schema:
        type: string
        enum:
        - json
        - rows
        - csv
        - svg
        - table
        - xlsx
        - parquet
    KeyListOptions.limit:
      name: limit
      in: query
      description: Keys to list. By default 100 as `json`, which has `next`, and all in any other format
      schema:
        type: integer
        minimum: 1
    KeyListOptions.after:
      name: after
      in: query
      description: 'How many keys to pass over: the `next` of the page before'
      schema:
        type: integer
        minimum: 0
    KeyChoice.sort:
      name: sort
      in: query
      description: '`key`, `total`, `wape`, `bias`, `baseline_wape`, `mae` or `flags`; a `-` in front puts the greatest first'
      schema:
        type: string
    KeyChoice.search:
      name: search
      in: query
      description: Only the keys that hold this text, in any case
      schema:
        type: string
    KeyChoice.flag:
      name: flag
      in: query
      description: Only the keys that have this flag
      schema:
        type: string
        enum:
        - new
        - ended
        - failed
        - worse_than_baseline
        - recent_shift
        - stock_out
    ForecastOptions.horizon:
      name: horizon
      in: query
      description: Steps to forecast, or a duration such as `13w`. By default the model's, or as far as its plan goes
      schema:
        type: string
    ScorecardQuery.version:
      name: version
      in: query
      description: The training whose forecast to score; by default the latest that has actuals
      schema:
        type: integer
        minimum: 1
    AnomalyOptions.level:
      name: level
      in: query
      description: The level of the band, in per cent; 99.5 by default
      schema:
        type: string
    AnomalyOptions.last:
      name: last
      in: query
      description: How many of each key's latest points to examine
      schema:
        type: integer
        minimum: 1
    IncidentQuery.open:
      name: open
      in: query
      description: '`true` gives only those that last, and `false` only those that have ended'
      schema:
        type: boolean
    IncidentQuery.limit:
      name: limit
      in: query
      description: Only this many of the latest; 10,000 by default
      schema:
        type: integer
        minimum: 1
    TableOptions.target:
      name: target
      in: query
      description: The column to predict
      schema:
        type: string
    TableOptions.features:
      name: features
      in: query
      description: The columns to predict it from; all the others by default
      schema:
        type: string
    TableOptions.task:
      name: task
      in: query
      description: By default only a text or 0/1 target is classified
      schema:
        type: string
        enum:
        - classify
        - regress
    TableOptions.loss:
      name: loss
      in: query
      description: '`cross_entropy` or `squared_error`, for classification'
      schema:
        type: string
        enum:
        - cross_entropy
        - squared_error
    TableOptions.test_fraction:
      name: test_fraction
      in: query
      description: The share of the rows held out for the report
      schema:
        type: number
    Prefer:
      name: Prefer
      in: header
      description: '`wait=N` holds the reply until the training ends or N seconds pass, 55 at most'
      schema:
        type: string
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: The same request with the same key, within a day, is not done twice
      schema:
        type: string
        minLength: 1
        maxLength: 255
    PathName:
      name: name
      in: path
      required: true
      schema:
        type: string
        pattern: ^[A-Za-z0-9_.-]{1,128}$
