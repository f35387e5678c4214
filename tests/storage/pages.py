def delete_on_its_page(site, pk, name):
    """Delete a dataset as its owner does."""
    with site.signed_in() as session:
        session.get(f"{site.url}/datasets/{pk}/settings/")
        form = {"name": name, "csrfmiddlewaretoken": session.cookies["foveal_csrf"]}
        assert f"{name} was deleted" in session.post(f"{site.url}/datasets/{pk}/delete/", form).text
