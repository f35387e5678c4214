"""Simulated participants who call the same addresses as a browser."""

import secrets

from django.test import Client

from foveal.datasets.models import Image

SHOWN = {"time_ms": 900, "displayed_width": 320, "displayed_height": 180, "pixel_ratio": 2, "pointer": "touch"}


class Visitor:
    def __init__(self, study, link="", device="phone", **headers):
        self.study, self.link, self.device = study, link, device
        self.client, self.key = Client(enforce_csrf_checks=True, **headers), secrets.token_hex(16)

    def post(self, path, /, **body):
        return self.client.post(path, body, content_type="application/json").json()

    def join(self, **more):
        self.batch = self.post(
            f"{self.study.participant_path}/join{self.link}", browser_key=self.key, device=self.device, **more
        )
        return self.batch

    def answer(self, position, **sent):
        point = self.batch["trials"][position].get("ring", {"x": 10, "y": 10})
        return self.post(f"{self.batch['base']}/answer", **SHOWN | point | {"position": position} | sent)

    def finish(self, **sent):
        self.join()
        return [self.answer(position, **sent) for position in range(len(self.batch["trials"]))][-1]["ending"]

    def withdraw(self):
        return self.post(f"{self.batch['base']}/withdraw", browser_key=self.key)


def counts(study, field):
    return sorted(study.stimuli.values_list(field, flat=True))


def add_images(dataset, scene_sizes):
    """Rows without files, for tests that never look at the pixels."""
    Image.objects.bulk_create(
        Image(
            dataset=dataset,
            path=f"{scene}/{frame}",
            scene=f"s{scene}",
            width=64,
            height=48,
            pixel_hash=f"{scene}-{frame}",
        )
        for scene, size in enumerate(scene_sizes)
        for frame in range(size)
    )
    return dataset
