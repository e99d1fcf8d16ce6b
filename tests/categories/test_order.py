def order(home):
    return {group["name"]: [one["name"] for one in group["categories"]] for group in home.month()["groups"]}


def test_a_category_moves_within_its_group_and_into_another(home):
    home.post("/categories", name="Gifts", group="Seasonal")
    assert home.put("/categories/Fun/place", before="Food")["names"] == ["Fun", "Food", "Home"]
    assert home.put("/categories/Food/place")["names"] == ["Fun", "Home", "Food"]
    home.put("/categories/Home/place", before="Gifts")
    home.put("/categories/Fun/place", group="Seasonal")
    home.put("/groups/Seasonal/place", before="Living")
    assert list(order(home).items()) == [
        ("Seasonal", ["Home", "Gifts", "Fun"]),
        ("Living", ["Food"]),
        ("Income", ["Salary"]),
    ]


def test_a_place_that_cannot_be_is_refused(home):
    home.post("/categories", name="Gifts", group="Seasonal")
    assert "above itself" in home.refuses(422, "PUT", "/categories/Fun/place", before="Fun")
    assert "same kind" in home.refuses(422, "PUT", "/categories/Fun/place", before="Salary")
    assert "is not in" in home.refuses(422, "PUT", "/categories/Fun/place", before="Food", group="Seasonal")
    assert "same kind" in home.refuses(422, "PUT", "/groups/Income/place", before="Living")
