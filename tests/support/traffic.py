"""A capture's file with more requests than a browser could make in a test's time."""

import json


def write_requests(path, count):
    with path.open("w") as file:
        for number in range(count):
            common = {
                "at": "2030-01-01T00:00:00.000+00:00",
                "id": f"r{number}",
                "url": f"https://shop.example/item/{number}",
            }
            request = {"kind": "http_request", "method": "GET", "resource_type": "fetch"}
            for step, record in enumerate((request, {"kind": "http_response", "status": 200}), 1):
                print(json.dumps({"sequence": 2 * number + step, **common, **record}), file=file)
