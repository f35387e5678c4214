from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path

from foveal.platform.api import api_router
from foveal.platform.signing_in import SignInForm
from foveal.platform.views import accounts, api, errors, projects, reference

handler400, handler404 = errors.bad_request, errors.not_found

router = api_router()
router.register("api/projects", api.Projects, "api-project")
router.register("api/members", api.Members, "api-member")
router.register("api/invitations", api.Invitations, "api-invitation")
router.register("api/tokens", api.Tokens, "api-token")

urlpatterns = [
    path("", include("foveal.annotations.clicks.urls")),
    path("", include("foveal.annotations.ranks.urls")),
    path("", include("foveal.datasets.urls")),
    path("", include("foveal.evaluation.urls")),
    path("", include("foveal.evaluation.catalogue")),
    path("", include("foveal.workers.urls")),
    path("", include("foveal.frontend.urls")),
    path("", projects.home, name="home"),
    path("sign-in/", LoginView.as_view(template_name="platform/sign_in.html", form_class=SignInForm), name="sign-in"),
    path("sign-in/<str:secret>/", accounts.follow_sign_in_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/", accounts.create_token, name="token-create"),
    path("account/tokens/<int:pk>/revoke/", accounts.revoke_token, name="token-revoke"),
    path("projects/", projects.projects, name="projects"),
    path("projects/<slug:slug>/members/", projects.members, name="members"),
    path("members/<int:pk>/", projects.change_member, name="member-change"),
    path("invitations/<int:pk>/revoke/", projects.revoke_invitation, name="invitation-revoke"),
    path("invitations/<str:secret>/", projects.follow_invitation, name="invitation"),
    path("api/", reference.reference, name="api-docs"),
    path("api/schema", reference.SchemaFile.as_view(), name="api-schema"),
    *router.urls,
]
