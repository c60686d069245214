"""`orven graph entrypoints` on small applications of each framework."""

from textwrap import dedent


def write_files(project, files):
    for path, text in files.items():
        project.write(path, dedent(text))


def list_entrypoints(project, *options):
    """Return the selector of each entry point by name. Fail if a name is listed twice."""
    items = project("graph", "entrypoints", *options)["items"]
    selectors = {item["name"]: item["selector"] for item in items}
    assert len(selectors) == len(items)
    return selectors


def test_entrypoints_apply_flask_blueprint_prefixes(project_without_git):
    files = {
        "shop/__init__.py": """
            from flask import Flask
            def create():
                app = Flask(__name__)
                from shop.auth import bp as auth
                from shop.cart import cart, Page
                app.register_blueprint(auth, url_prefix="/account")
                app.register_blueprint(cart)
                app.add_url_rule("/page", view_func=Page.as_view("page"))
            """,
        "shop/auth/__init__.py": """
            from flask import Blueprint
            bp = Blueprint("auth", __name__, url_prefix="/replaced")
            """,
        "shop/auth/views.py": """
            from shop.auth import bp
            @bp.route("/login", methods=["GET", "POST"])
            def login(): ...
            @mock.patch("shop.auth.bp")
            def not_a_route(): ...
            """,
        "shop/cart.py": """
            import flask
            cart = flask.Blueprint("cart", __name__, url_prefix="/cart")
            @login_required
            @cart.delete("/<int:id>")
            def drop(id): ...
            class Page: ...
            """,
    }
    write_files(project_without_git, files)
    assert list_entrypoints(project_without_git) == {
        "GET /account/login": "shop/auth/views.py#login",
        "POST /account/login": "shop/auth/views.py#login",
        "DELETE /cart/<int:id>": "shop/cart.py#drop",
        "ANY /page": "shop/cart.py#Page",
    }


def test_entrypoints_update_fastapi_prefix_after_edit_to_other_file(project_without_git):
    files = {
        "app/__init__.py": "",
        "app/names.py": 'V1 = "/v1"\n',
        "tests/test_items.py": "import fastapi\nfrom app import items\n"
        'fastapi.FastAPI().include_router(items.router, prefix="/only-here")\n',
        "app/main.py": """
            from fastapi import FastAPI
            from . import items
            from .names import V1
            app = FastAPI()
            app.include_router(items.router, prefix=V1)
            app.include_router(items.router, prefix=f"/{stage}")
            """,
        "app/items.py": """
            from fastapi import APIRouter
            router = APIRouter(prefix="/items")
            @router.get(
                "/{id}",
            )
            async def read(id): ...
            """,
    }
    write_files(project_without_git, files)
    assert list_entrypoints(project_without_git) == {
        "GET /v1/items/{id}": "app/items.py#read",
        "GET /${stage}/items/{id}": "app/items.py#read",
    }
    project_without_git.edit("app/main.py", "prefix=V1", "prefix=V1.ROOT")
    settings = 'class Settings:\n    ROOT: str = "/v2"\nV1 = Settings()\n'
    project_without_git.write("app/names.py", settings)
    assert list_entrypoints(project_without_git) == {
        "GET /v2/items/{id}": "app/items.py#read",
        "GET /${stage}/items/{id}": "app/items.py#read",
    }


def test_entrypoints_follow_django_includes(project_without_git):
    files = {
        "site/urls.py": """
            from django.urls import include, path
            urlpatterns = [path("blog/", include("blog.urls")), path("self/", include("site.urls"))]
            """,
        "blog/__init__.py": "",
        "blog/urls.py": """
            from django.urls import include, path, re_path
            from rest_framework.routers import DefaultRouter
            from . import views
            router = DefaultRouter()
            router.register("tags", views.Tags)
            urlpatterns = [
                path("", views.index),
                path("<slug>/", include([re_path(r"^edit$", guard(views.Edit.as_view()))])),
            ]
            urlpatterns += router.urls
            """,
        "blog/views.py": "def index(request): ...\nclass Edit: ...\nclass Tags: ...\n",
    }
    write_files(project_without_git, files)
    assert list_entrypoints(project_without_git) == {
        "ANY /blog/": "blog/views.py#index",
        "ANY /blog/<slug>/edit": "blog/views.py#Edit",
        "ANY /blog/tags/": "blog/views.py#Tags",
    }


def test_entrypoints_follow_express_router_mounts(project_without_git):
    files = {
        "app.js": """
            const app = require("express")();
            const { build } = require("./admin");
            app.use("/users", guard, require("./users"));
            app.use("/admin", build());
            app.get("/health", (request, response) => response.end());
            app.get("view engine");
            const hooks = (v1) => v1.post("/hook", (req, res) => res.end());
            axios.post("/remote", body);
            """,
        "users.js": """
            const people = require("express").Router();
            function list() {}
            function remove() {}
            people.get("/", list);
            people.route("/:id").put(wrap(list)).delete(guard, remove);
            module.exports = people;
            """,
        "admin.js": """
            exports.build = function () {
              const router = Router();
              router.all(["/a", "/b"], () => {});
              return router;
            };
            """,
    }
    write_files(project_without_git, files)
    assert list_entrypoints(project_without_git) == {
        "GET /health": "app.js",
        "POST /hook": "app.js#hooks",
        "GET /users": "users.js#list",
        "PUT /users/:id": "users.js#list",
        "DELETE /users/:id": "users.js#remove",
        "ANY /admin/a": "admin.js#build",
        "ANY /admin/b": "admin.js#build",
    }


def test_entrypoints_apply_nest_controller_prefixes(project_without_git):
    files = {
        "src/main.ts": """
            import { NestFactory } from "@nestjs/core";
            async function bootstrap() { (await NestFactory.create(App)).setGlobalPrefix("api"); }
            """,
        "src/cats/cats.ts": """
            import { Controller, Get, Post } from "@nestjs/common";
            @Controller({ path: "cats" })
            export class Cats {
              @Get(":id") one() {}
              @Guard()
              @Post()
              add() {}
            }
            """,
    }
    write_files(project_without_git, files)
    assert list_entrypoints(project_without_git) == {
        "bootstrap": "src/main.ts#bootstrap",
        "GET /api/cats/:id": "src/cats/cats.ts#Cats.one",
        "POST /api/cats": "src/cats/cats.ts#Cats.add",
    }


def test_entrypoints_derive_next_routes_from_paths(project_without_git):
    files = {
        "app/(shop)/cart/[id]/route.ts": "export async function GET() {}\n"
        "function change() {}\nexport { change as PUT };\n",
        "app/page.tsx": "export default function Home() { return <p/>; }\n",
        "app/_parts/page.tsx": "export default function Part() {}\n",
        "pages/api/users/index.js": "export default function users() {}\n",
        "pages/_app.js": "export default function App() { return <p/>; }\n",
        "other/pages/Login.jsx": "export default function Login() { return <p/>; }\n",
    }
    write_files(project_without_git, files)
    assert list_entrypoints(project_without_git) == {
        "GET /cart/[id]": "app/(shop)/cart/[id]/route.ts#GET",
        "PUT /cart/[id]": "app/(shop)/cart/[id]/route.ts#change",
        "GET /": "app/page.tsx#Home",
        "ANY /api/users": "pages/api/users/index.js#users",
    }


def test_entrypoints_resolve_package_commands_to_code(project_without_git):
    files = {
        "pyproject.toml": '[project]\nscripts = { one = "tool:run" }\n',
        "setup.cfg": "[options.entry_points]\nconsole_scripts =\n  two = tool.cli:run [extra]\n",
        "setup.py": 'setup(entry_points={"console_scripts": ["three = tool.cli:run"]})\n',
        "src/tool/__init__.py": "from .cli import run\n",
        "src/tool/cli.py": 'def run(): ...\nif __name__ == "__main__":\n    exit(run())\n',
        "web/package.json": '{"bin": {"four": "./dist/cli.js"}}',
        "web/src/cli.ts": "function main() {}\n",
    }
    write_files(project_without_git, files)
    assert list_entrypoints(project_without_git) == {
        **dict.fromkeys(["one", "two", "three", "__main__"], "src/tool/cli.py#run"),
        "four": "web/src/cli.ts",
        "main": "web/src/cli.ts#main",
    }


def test_entrypoints_list_serverless_handlers_once(project_without_git):
    files = {
        "template.yaml": """
            Globals: {Function: {CodeUri: src/}}
            Resources:
              Pay:
                Type: AWS::Serverless::Function
                Properties:
                  Handler: pay.lambda_handler
                  Events: {Call: {Type: Api, Properties: {Path: /pay, Method: post}}}
            """,
        "src/pay.py": "def lambda_handler(event, context): ...\n",
        "mail/serverless.yml": """
            functions:
              send: {handler: lib/mail.send, events: [http: GET mail]}
            """,
        "mail/lib/mail.js": "module.exports.send = async () => {};\n",
        "loose.mjs": "export const handler = async () => {};\n",
    }
    write_files(project_without_git, files)
    assert list_entrypoints(project_without_git) == {
        "Pay": "src/pay.py#lambda_handler",
        "POST /pay": "src/pay.py#lambda_handler",
        "send": "mail/lib/mail.js#send",
        "GET /mail": "mail/lib/mail.js#send",
        "handler": "loose.mjs#handler",
    }


MAIN_FUNCTION_FILES = dict.fromkeys(["tests/a.py", "z.py"], "def main(): ...\n")


def test_entrypoints_over_limit_omit_tests_first(project_without_git):
    write_files(project_without_git, MAIN_FUNCTION_FILES)
    assert list_entrypoints(project_without_git, "--limit", "1") == {"main": "z.py#main"}
    output = project_without_git.run("graph", "entrypoints", "--limit", "1").out
    entry_line, omission_line = output.splitlines()
    assert "z.py#main" in entry_line.split()
    assert "1 more left out" in omission_line


def test_entrypoints_with_scope_list_matching_files_only(project_without_git):
    write_files(project_without_git, MAIN_FUNCTION_FILES)
    selectors = list_entrypoints(project_without_git, "--scope", "tests/**")
    assert selectors == {"main": "tests/a.py#main"}
