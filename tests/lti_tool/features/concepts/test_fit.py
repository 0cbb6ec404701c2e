from engines.text import cache


def test_drawing_a_map_caches_no_vector_of_its_phrases(request, findable, monkeypatch):
    def caching(documents, progress):
        searched.append(documents)
        cache.write("model", {key: b"vector"})
        return []

    key, searched = cache.key_of("a phrase from the course"), []
    monkeypatch.setattr("engines.concepts.engine.find_concepts", caching)
    request.getfixturevalue("teacher")
    assert searched and cache.read("model", [key]) == {}
