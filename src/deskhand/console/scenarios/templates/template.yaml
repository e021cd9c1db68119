name: {{ _("A customer asks a question") }}
contact:
  name: Alex Sample
{% if tool %}
backend:
  {{ tool }}:
    body: {result: ok}
{% endif %}
conversation:
  - customer: {{ _("Hello, can you help me?") }}
    expect:
      handoff: false
{% if tool %}
      not_called: {{ tool }}
      # calls:
      #   - tool: {{ tool }}
      #     arguments: {}
{% endif %}
