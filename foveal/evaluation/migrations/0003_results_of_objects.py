from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('datasets', '0004_frames_by_scene'),
        ('evaluation', '0002_ordered_text'),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='result',
            name='one_per_object',
        ),
        migrations.AddConstraint(
            model_name='result',
            constraint=models.UniqueConstraint(condition=models.Q(('object__isnull', False)), fields=('configuration', 'object'), name='one_per_object'),
        ),
    ]
