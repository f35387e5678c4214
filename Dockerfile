FROM python:3.12-slim-bookworm

# The extras to install, separated by commas. Leave it empty for a small image without neural networks.
ARG EXTRAS=models
# "cpu" spares several gigabytes. "cuda" takes PyTorch's default build.
ARG TORCH=cpu

ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1

RUN case "$EXTRAS" in *insightface*|*dlib*) \
      apt-get update \
      && apt-get install --yes --no-install-recommends build-essential cmake libgl1 libglib2.0-0 \
      && rm -rf /var/lib/apt/lists/* ;; \
    esac
RUN case "$TORCH,$EXTRAS" in cpu,*models*) \
      pip install --index-url https://download.pytorch.org/whl/cpu torch torchvision ;; \
    esac

COPY pyproject.toml README.md /source/
COPY foveal /source/foveal
RUN pip install "/source${EXTRAS:+[$EXTRAS]}" && rm -rf /source

# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 1000 --no-create-home --home-dir /cache foveal && install -d -o foveal -g foveal /data /cache /secrets
USER foveal
ENV FOVEAL_HOME=/data HOME=/cache
WORKDIR /data
EXPOSE 8000
CMD ["foveal", "serve", "--host", "0.0.0.0"]
