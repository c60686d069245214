"""Kubernetes objects, named `Kind.name`, and kustomizations."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from orven_infra.resource_builder import Resource, ResourceBuilder
from orven_infra.targets import get_image_name, make_target
from orven_infra.yaml_tree import YamlNode, add_resource

# The kind of object that each key refers to. If the key ends in "Name", its value is the object's
# name. Otherwise its value has a `name` field.
REFERENCED_KINDS = {
    **dict.fromkeys(("configMap", "configMapRef", "configMapKeyRef"), "ConfigMap"),
    **dict.fromkeys(("secret", "secretRef", "secretKeyRef", "secretName"), "Secret"),
    **dict.fromkeys(("service", "serviceName", "backendRefs"), "Service"),
    "imagePullSecrets": "Secret",
    "claimName": "PersistentVolumeClaim",
    "volumeName": "PersistentVolume",
    "storageClassName": "StorageClass",
    "serviceAccountName": "ServiceAccount",
    "ingressClassName": "IngressClass",
    "priorityClassName": "PriorityClass",
    "parentRefs": "Gateway",
}
CONTROLLER_KINDS = ("Deployment", "StatefulSet", "DaemonSet")
WORKLOAD_KINDS = (*CONTROLLER_KINDS, "ReplicaSet", "Pod")
CONTAINER_KEYS = ("containers", "initContainers")
KIND_PATTERN = re.compile(r"[A-Z][A-Za-z0-9]*|\$.+")
NAME_PATTERN = re.compile(r"[\w.:-]+")


class Workload(NamedTuple):
    """An object that runs pods, and that a Service can therefore select."""

    name: str
    namespace: str
    pod_labels: set[tuple[str, str]]


def matches_document(document: YamlNode) -> bool:
    return bool(document["apiVersion"] and document["kind"])


def is_malformed(document: YamlNode, matches_file_name: bool) -> bool:
    """Return whether `document` is an object that lacks its API version, kind or name."""
    metadata, kind = document["metadata"], document["kind"].text
    if matches_file_name or kind == "Kustomization" or document["items"]:
        return False
    has_name = metadata["name"].text or metadata["generateName"].text
    if not (matches_document(document) and KIND_PATTERN.fullmatch(kind)):
        return bool(has_name and (document["apiVersion"] or kind[:1].isupper()))
    # A tool's configuration has an API version and a kind too, but needs no name.
    return not has_name and bool(metadata and (document["name"] or document["spec"]))


def read_documents(builder: ResourceBuilder, documents: list[YamlNode]) -> None:
    objects = [node for document in documents for node in document["items"].items or [document]]
    workloads = list(_iter_workloads(objects))
    for node in objects:
        if node["kind"].text == "Kustomization" or builder.file_name.startswith("kustomization."):
            _add_kustomization(builder, node)
        else:
            _add_object(builder, node, workloads)


def _add_object(builder: ResourceBuilder, node: YamlNode, workloads: list[Workload]) -> None:
    """Add a resource for the object `node`, unless its kind or name is invalid."""
    kind, namespace = node["kind"].text, node["metadata"]["namespace"].text
    name_node = node["metadata"]["name"] or node["metadata"]["generateName"]
    if not (NAME_PATTERN.fullmatch(name_node.text) and NAME_PATTERN.fullmatch(kind)):
        return
    spec_nodes = node["spec"].iter_nodes()
    containers = [child for key, child in spec_nodes if key in CONTAINER_KEYS and child.fields]
    images = ", ".join(filter(None, (container["image"].text for container in containers)))
    full_name = f"{namespace}/{name_node.text}" if namespace else name_node.text
    signature = f"{kind} {full_name}: {images}" if images else f"{kind} {full_name}"
    resource = add_resource(builder, f"{kind}.{name_node.text}", node, signature)
    resource.tokenizer = lambda: node.iter_tokens(exclude=name_node)
    if kind in ("ConfigMap", "Secret"):  # Their data is arbitrary, so no key in it is a reference.
        for key, value in (node["data"].fields | node["stringData"].fields).items():
            resource.add_variable("env-offer", key, value.start)
    else:
        _link_references(resource, node)
    if kind == "Service":
        _link_selected_workloads(resource, node, workloads)
    for container in containers:
        _add_container_facts(resource, container)


def _link_references(resource: Resource, node: YamlNode) -> None:
    for key, value in node.iter_nodes():
        kind = value["kind"].text or REFERENCED_KINDS.get(key)
        name = value.text if key.endswith("Name") else value["name"].text
        if kind and NAME_PATTERN.fullmatch(name):
            resource.add_link(f"*#{kind}.{name}", value.start)


def _add_container_facts(resource: Resource, container: YamlNode) -> None:
    for variable in container["env"].items:
        resource.add_variable("env-set", variable["name"].text, variable.start)
    for source in container["envFrom"].items:
        for key in ("configMapRef", "secretRef"):
            if name := source[key]["name"].text:
                target = f"*#{REFERENCED_KINDS[key]}.{name}"
                resource.add_fact("env-from", source["prefix"].text, source.start, target)
    image = get_image_name(container["image"].text)
    if NAME_PATTERN.fullmatch(image):
        # A manifest does not say where an image is built, so guess from the directory's name.
        paths = (f"/**/{image}{tail}Dockerfile" for tail in ("/", "/src/", "."))
        resource.add_link("?" + make_target(paths), container["image"].start)


def _get_labels(mapping: YamlNode) -> set[tuple[str, str]]:
    return {(key, value.text) for key, value in mapping.fields.items()}


def _iter_workloads(objects: list[YamlNode]) -> Iterator[Workload]:
    for node in objects:
        if node["kind"].text in WORKLOAD_KINDS:
            metadata, pod = node["metadata"], node["spec"]["template"] or node
            name = f"{node['kind'].text}.{metadata['name'].text}"
            yield Workload(name, metadata["namespace"].text, _get_labels(pod["metadata"]["labels"]))


def _link_selected_workloads(service: Resource, node: YamlNode, workloads: list[Workload]) -> None:
    """Link `service` to the `workloads` that it selects, or else to controllers by name."""
    selector, namespace = node["spec"]["selector"], node["metadata"]["namespace"].text
    if not (labels := _get_labels(selector)):
        return
    targets = [
        f"#{workload.name}"
        for workload in workloads
        if workload.namespace == namespace and labels <= workload.pod_labels
    ]
    names = sorted({node["metadata"]["name"].text, *(value for _, value in labels)})
    for target in targets or [f"?*#{kind}.{name}" for kind in CONTROLLER_KINDS for name in names]:
        service.add_link(target, selector.start)


def _add_kustomization(builder: ResourceBuilder, node: YamlNode) -> None:
    resource = add_resource(builder, "Kustomization", node, "Kustomization")
    for key in ("resources", "bases", "components", "patches", "patchesStrategicMerge"):
        for item in node[key].items:
            if re.fullmatch(r"[\w./-]+", path := item["path"].text or item.text):
                paths = (path, f"{path}/kustomization.yaml", f"{path}/kustomization.yml")
                resource.add_link(make_target(paths), item.start)
    for generator in node["configMapGenerator"].items + node["secretGenerator"].items:
        for literal in generator["literals"].items:
            if "=" in literal.text:
                resource.add_variable("env-set", literal.text.partition("=")[0], literal.start)
