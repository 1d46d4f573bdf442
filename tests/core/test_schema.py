import pickle

import pytest

import functree as ft


def test_the_lookups_of_a_schema_are_read_only_and_do_not_hinder_pickling():
    schema = ft.datasets.weather().schema
    for places in schema.class_codes, schema.positions, schema.features[0].codes:
        with pytest.raises(TypeError):
            places[next(iter(places))] = 7
    assert pickle.loads(pickle.dumps(schema)).class_codes == {"yes": 0, "no": 1}
