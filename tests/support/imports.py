"""Files to import, and ways to import and try them."""

import json

from deskhand.import_export.tables import tool_imports
from deskhand.versions.tables import versions


def bring(admin, file, status=200, **query):
    content = file if isinstance(file, str | bytes) else json.dumps(file)
    response = admin.post("/tools/import", content=content, params=query)
    assert response.status_code == status, response.text
    return response.json()


def forget_imports(server):
    """Leave the tools as a release stored them that kept no records and no versions."""
    for table in (tool_imports, versions):
        server.app.db.write_sync(lambda conn, table=table: conn.execute(table.delete()))


def sent(admin, backend, tool, **arguments):
    report = admin.post("/tools/test", json={"tool_id": tool["id"], "arguments": arguments}).json()
    assert report["ok"], report
    return backend.requests[-1]


def captain(backend, slug="custom_", **fields):
    return {
        "id": 7,
        "account_id": 1,
        "slug": slug,
        "title": "Заказ",
        "description": None,
        "endpoint_url": f"{backend.url}/orders/{{{{ id }}}}",
        "auth_type": "bearer",
        "auth_config": {"token": "t0ken"},
        "param_schema": [{"name": n, "type": "string", "description": n} for n in ("id", "why")],
    } | fields


def described(backend, **more):
    upload = {"operationId": "upload", "requestBody": {"content": {"image/png": {}}}}
    paths = {"/orders": {"get": {"operationId": "find"}, "post": upload}}
    return {"openapi": "3.0.3", "servers": [{"url": backend.url}], "paths": paths} | more
