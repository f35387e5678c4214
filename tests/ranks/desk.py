"""Driving a task through the routes that the workbench uses."""

import numpy as np

from foveal.vision.masks import encode_mask

SHAPE = (120, 160)
BOXES = [
    ("dog", (10, 10, 50, 50)),
    ("person", (60, 10, 90, 100)),
    ("person", (100, 10, 120, 60)),
    ("Traffic Light", (130, 70, 150, 110)),
]


def box_pixels(left, top, right, bottom):
    mask = np.zeros(SHAPE, bool)
    mask[top:bottom, left:right] = True
    return mask


def box_mask(*box):
    return encode_mask(box_pixels(*box))


def ranks(dog=4, person=3, traffic_light=1):
    return {"dog": dog, "person": person, "traffic_light": traffic_light}


def put(client, path, **body):
    return client.put(f"/api/{path}", body, content_type="application/json")


def post(client, path, **body):
    return client.post(f"/api/{path}", body, content_type="application/json")


class Desk:
    def __init__(self, client, task):
        self.client, self.task = client, task

    def claim(self):
        return post(self.client, "assignments/claim", task=self.task).json()["assignments"]

    def first(self):
        return self.claim()[0]

    def send(self, sheet, answer=None, **body):
        body = {"revision": sheet["revision"], "state": "done", "answer": ranks() if answer is None else answer} | body
        return put(self.client, f"assignments/{sheet['id']}", **body)

    def save(self, sheet, answer=None, **body):
        response = self.send(sheet, answer, **body)
        assert response.status_code == 200, response.content
        sheet.update(response.json())
        return sheet

    def answer(self, answer=None, **body):
        return self.save(self.first(), answer, **body)


def settle(researcher, entry, answer, **body):
    revision = researcher.get(f"/api/task-images/{entry}").json()["revision"]
    response = put(researcher, f"task-images/{entry}", revision=revision, answer=answer, **body)
    assert response.status_code == 200, response.content


def queue(researcher, task):
    return [row["path"] for row in researcher.get(f"/api/tasks/{task.pk}/queue").json()["results"]]


def frozen(researcher, task, name="v1", **body):
    response = post(researcher, f"tasks/{task.pk}/freeze", name=name, **body)
    assert response.status_code == 201, response.content
    return task.ground_truths.get(name=name)
