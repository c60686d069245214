"""Sample infrastructure files, and the languages that parse them."""

from orven_core import Language
from orven_infra import orven_languages

INFRA_LANGUAGES: dict[str, Language] = {language.name: language for language in orven_languages()}

COMPOSE = """\
# größe 🙂
x-shared: &shared
  restart: always
services:
  web:
    <<: *shared
    image: "shop:1"
    ports: ["80"]
    environment:
      PASSWORD: hunter2$word

  # The store.
  db:
    image: postgres
volumes:
  data:
"""
KUBERNETES = """\
apiVersion: v1
kind: Secret
metadata: {name: keys}
stringData:
  PASSWORD: hunter2
---
apiVersion: example.org/v1
kind: Hook
metadata:
  name: pay.in
spec:
  secret: hunter2
  text: |
    {{ $labels.job }} is down
"""
CLOUDFORMATION = """\
Parameters:
  Stage: {Type: String, Default: hunter2}
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Ref Stage
"""
TERRAFORM = """\
variable "password" { default = "hunter2" }
locals {
  names = ["a", "b c"]
}
resource "aws_sqs_queue" "jobs" {
  name = "${var.password} x"
}
data "aws_region" "here" {}
module "net" { source = "git::https://me:hunter2@example.org/net" }
"""
DOCKERFILE = """\
ARG BASE=3.12
FROM python:${BASE} AS build
ENV PASSWORD="hunter2 B=1" \\
  # between the lines
  MODE=fast
RUN <<END
FROM nothing
END

FROM scratch
CMD ["run", "a b"]
"""
