"""R's rpart: the recipe, and the parts that only it needs."""
